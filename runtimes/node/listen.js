// Catches the servers that an app starts, whichever port it names.
"use strict";

const { once } = require("node:events");
const http = require("node:http");
const net = require("node:net");
const tls = require("node:tls");
const { Unfit } = require("./errors.js");
const { awaitPort, proxyTo } = require("./proxy.js");

const loopback = "127.0.0.1";
const listen = net.Server.prototype.listen;

async function freePort() {
  const server = net.createServer().listen(0, loopback);
  await once(server, "listening");
  const { port } = /** @type {net.AddressInfo} */ (server.address());
  await once(server.close(), "close");
  return port;
}

/** Returns how long an app may take to listen. */
function listenLimitMs() {
  const text = process.env.LISTEN_TIMEOUT || "30";
  const seconds = Number(text);
  if (!(seconds > 0 && seconds <= 3600)) throw new Unfit(`LISTEN_TIMEOUT is "${text}", not a number of seconds up to 3600`);
  return seconds * 1000;
}

/** Moves every HTTP server to a private port: the one that it names may be the fetcher's, or in lodge-dev another app's. */
class Listeners {
  #port;
  /** @type {{server: http.Server, asked: any[], onPort: boolean}[]} */
  #caught = [];
  #onListening = () => {};

  /** @param {number} port is free, and kept for the server that asks for $PORT */
  constructor(port) {
    this.#port = port;
    const listeners = this;
    for (const { prototype } of [http.Server, tls.Server]) {
      prototype.listen = /** @this {any} */ function (/** @type {any[]} */ ...details) {
        return listeners.#listen(this, details);
      };
    }
  }

  /**
   * @param {http.Server} server
   * @param {any[]} details
   */
  #listen(server, details) {
    const asked = details.filter((detail) => typeof detail !== "function");
    const callbacks = details.filter((detail) => typeof detail === "function");
    const wanted = asked[0]?.port ?? asked[0];
    const isPath = typeof wanted === "string" && Number.isNaN(Number(wanted));
    if (isPath || wanted?.path) return Reflect.apply(listen, server, details);

    const onPort = String(wanted) === process.env.PORT && !this.#caught.some((other) => other.onPort);
    this.#caught.push({ server, asked, onPort });
    server.once("listening", () => this.#onListening());
    return Reflect.apply(listen, server, [onPort ? this.#port : 0, loopback, ...callbacks]);
  }

  /** Returns the app's server so far: the one on $PORT, or else the first, preferring those without TLS. */
  chosen() {
    const plain = this.#caught.filter(({ server }) => server instanceof http.Server);
    return (plain.find(({ onPort }) => onPort) ?? plain[0] ?? this.#caught[0])?.server;
  }

  /** @param {Function} listener */
  calls(listener) {
    return this.#caught.some(({ server }) => server.listeners("request").includes(listener));
  }

  /**
   * Waits for the app's server. One that is not node's own, or that is a worker's, is reached through $PORT.
   * @param {AbortSignal} signal
   * @returns {Promise<http.Server>}
   */
  first(signal) {
    return new Promise((resolve, reject) => {
      // What the app does on hearing that it listens comes first, and may still fail the load.
      this.#onListening = () => void setImmediate(() => resolve(/** @type {http.Server} */ (this.chosen())));
      if (this.chosen()?.listening) this.#onListening();
      if (this.chosen()) return;
      awaitPort(this.#port, signal).then((address) => resolve(this.chosen() ?? proxyTo(address)), reject);
    });
  }

  /** Gives a handler's servers, such as one for metrics, the ports that they asked for. */
  release() {
    for (const { prototype } of [http.Server, tls.Server]) Reflect.deleteProperty(prototype, "listen");
    for (const { server, asked } of this.#caught.filter(({ asked }) => Number(asked[0]?.port ?? asked[0]) > 0)) {
      const move = () => Reflect.apply(listen, server.close(), asked);
      if (server.listening) move();
      else server.once("listening", move);
    }
  }
}

module.exports = { Listeners, freePort, listenLimitMs };
