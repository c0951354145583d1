// What all servers behind the router have in common.
"use strict";

const http = require("node:http");
const { Unfit } = require("./errors.js");

/**
 * A loaded function. Its server need not listen: it is given the runtime's connections.
 * @typedef {{shape: "app" | "handler", server: http.Server<any, any>}} Loaded
 */

// The router decides how long a call may take and when a connection has idled for too long.
const limits = { requestTimeout: 0, headersTimeout: 0, keepAliveTimeout: 0, maxHeaderSize: 1 << 20 };

/**
 * @param {http.ServerOptions<any, any>} options
 * @param {http.RequestListener<any, any>} listener
 */
function createServer(options, listener) {
  return Object.assign(http.createServer(options, listener), limits);
}

/**
 * Makes a server see each request as its caller sent it, with no setting for proxies in the app.
 * @param {http.Server} server
 * @returns {Loaded}
 */
function asApp(server) {
  if (!(server instanceof http.Server)) throw new Unfit("the app listens with TLS, which ends before it; have it serve plain HTTP");
  const emit = server.emit;
  server.emit = (/** @type {string} */ event, /** @type {any[]} */ ...details) => {
    if (["request", "upgrade", "checkContinue"].includes(event)) restore(details[0]);
    return Reflect.apply(emit, server, [event, ...details]);
  };
  return { shape: "app", server: Object.assign(server, limits) };
}

/** @param {http.IncomingMessage} request */
function restore(request) {
  const whole = request.headers["x-lodge-path"];
  if (typeof whole === "string") request.url = request.url?.replace(/^[^?]*/, () => whole || "/");
  // Express, Fastify, Koa and Hono all take the scheme from here.
  Object.assign(request.socket, { encrypted: scheme(request) === "https" });
}

/** @param {http.IncomingMessage} request */
function scheme(request) {
  return /^https\b/i.test(String(request.headers["x-forwarded-proto"])) ? "https" : "http";
}

module.exports = { asApp, createServer, scheme };
