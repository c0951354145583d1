// Watches code while it starts, so that a start that cannot end says why at once.
"use strict";

const { Unfit } = require("./errors.js");

const lastWordsLength = 600;

/** Keeps the end of what a program prints. */
class Tail {
  #text = "";

  /** @param {string | Uint8Array} chunk */
  add(chunk) {
    this.#text = (this.#text + Buffer.from(chunk)).slice(-lastWordsLength);
  }

  /** @returns {string} a clause to end a cause with */
  toString() {
    return this.#text.trim() && `\nIts last output:\n${this.#text.trim()}`;
  }
}

class Startup {
  #tail = new Tail();
  /** @type {(() => void)[]} */
  #undo = [];

  /** @param {(error: Error) => void} onExit */
  constructor(onExit) {
    this.#on("exit", (code) => onExit(new Unfit(`the code exited with code ${code} while it was loading${this.#tail}`)));
    for (const stream of [process.stdout, process.stderr]) {
      const write = stream.write;
      const watched = (/** @type {any[]} */ ...details) => {
        this.#tail.add(details[0]);
        return Reflect.apply(write, stream, details);
      };
      stream.write = watched;
      this.#undo.push(() => stream.write === watched && Object.assign(stream, { write }));
    }
  }

  /**
   * Waits for a step of the code's, unless nothing is left that could finish it.
   * @template T
   * @param {Promise<T>} step
   * @returns {Promise<T>}
   */
  finish(step) {
    return new Promise((resolve, reject) => {
      step.then(resolve, reject);
      this.#on("beforeExit", () => reject(new Unfit(`the code awaits something that will never happen${this.#tail}`)));
    });
  }

  /**
   * Waits for a server for as long as one may still come. What the code throws meanwhile is thrown.
   * @template T
   * @param {(signal: AbortSignal) => Promise<T>} search
   * @param {number} limitMs
   * @returns {Promise<{found?: T, why?: string}>}
   */
  wait(search, limitMs) {
    const searching = new AbortController();
    this.#undo.push(() => searching.abort());
    return new Promise((resolve, reject) => {
      const never = "never listens";
      if (limitMs === 0) return resolve({ why: never });
      search(searching.signal).then((found) => resolve({ found }), reject);
      setTimeout(() => resolve({ why: `does not listen within ${limitMs / 1000} s (LISTEN_TIMEOUT)` }), limitMs).unref();
      this.#on("beforeExit", () => resolve({ why: never }));
      this.#on("uncaughtException", reject);
      this.#on("unhandledRejection", reject);
    });
  }

  lastWords() {
    return String(this.#tail);
  }

  end() {
    for (const undo of this.#undo) undo();
  }

  /**
   * @param {string} event
   * @param {(detail: any) => void} listener
   */
  #on(event, listener) {
    process.on(event, listener);
    this.#undo.push(() => process.off(event, listener));
  }
}

module.exports = { Startup, Tail };
