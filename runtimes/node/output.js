// Begins each line that is written during a call with "[call ID] ", by which Lodge files it under that call.
"use strict";

const { AsyncLocalStorage } = require("node:async_hooks");

/** @type {AsyncLocalStorage<string>} the mark of the call that is running */
const current = new AsyncLocalStorage();
const fitID = /^[!-~]{1,128}$/;
const callEvents = new Set(["request", "upgrade", "checkContinue"]);

/** Must run before the function's code, which may keep hold of a stream's write. */
function markOutput() {
  for (const stream of [process.stdout, process.stderr]) {
    const write = stream.write;
    const lines = new Lines();
    stream.write = (/** @type {any} */ chunk, /** @type {any[]} */ ...rest) => {
      const encoding = typeof rest[0] === "string" ? /** @type {BufferEncoding} */ (rest[0]) : "utf8";
      const writable = typeof chunk === "string" || chunk instanceof Uint8Array;
      if (!writable) return Reflect.apply(write, stream, [chunk, ...rest]);
      // As latin1, each byte is one character, whatever it means.
      const bytes = typeof chunk === "string" ? Buffer.from(chunk, encoding) : Buffer.from(chunk);
      const text = lines.mark(bytes.toString("latin1"), current.getStore() ?? "");
      return Reflect.apply(write, stream, [text, "latin1", rest.find((detail) => typeof detail === "function")]);
    };
  }
}

class Lines {
  /** @type {string | undefined} the mark of the line that has not ended */
  #open;

  /**
   * @param {string} text
   * @param {string} mark
   */
  mark(text, mark) {
    if (text === "") return text;
    // Another call's unfinished line is ended, so that no line has two writers.
    let start = "";
    if (this.#open !== mark) start = this.#open === undefined ? mark : `\n${mark}`;
    this.#open = text.endsWith("\n") ? undefined : mark;
    return start + (mark ? text.replace(/\n(?!$)/g, () => `\n${mark}`) : text);
  }
}

/**
 * Runs what a server does for a request as part of that call.
 * @param {import("node:http").Server} server
 */
function markCalls(server) {
  const emit = server.emit;
  server.emit = (/** @type {string} */ event, /** @type {any[]} */ ...details) => {
    const serve = () => Reflect.apply(emit, server, [event, ...details]);
    if (!callEvents.has(event)) return serve();
    const id = details[0]?.headers?.["x-request-id"];
    if (typeof id !== "string" || !fitID.test(id)) return serve();
    const mark = `[call ${id}] `;
    // These events come from the connection, which outlasts the call.
    bind(details[0], mark);
    bind(details[1], mark);
    return current.run(mark, serve);
  };
}

/**
 * @param {import("node:events").EventEmitter} emitter
 * @param {string} mark
 */
function bind(emitter, mark) {
  const emit = emitter.emit;
  emitter.emit = (/** @type {any[]} */ ...details) => current.run(mark, Reflect.apply, emit, emitter, details);
}

module.exports = { markCalls, markOutput };
