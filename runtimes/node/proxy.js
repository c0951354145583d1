// Passes calls on to a server on a port of this pod.
"use strict";

const { once } = require("node:events");
const http = require("node:http");
const net = require("node:net");
const { pipeline } = require("node:stream");
const { setTimeout: sleep } = require("node:timers/promises");
const { Unfit, fail } = require("./errors.js");

/** @typedef {{host: string, port: number}} Address */

const pollMs = 20;
// Shorter than any server's own, so that a call is never sent on a connection that is being closed.
const idleMs = 1000;

/**
 * Waits until a port has a server, on either family's loopback address.
 * @param {number} port
 * @param {AbortSignal} signal
 * @returns {Promise<Address>}
 */
async function awaitPort(port, signal) {
  for (;;) {
    await sleep(pollMs, undefined, { signal, ref: false });
    for (const host of ["127.0.0.1", "::1"]) {
      const socket = net.connect({ host, port });
      const connected = await once(socket, "connect").then(Boolean, () => false);
      socket.destroy();
      if (connected) return { host, port };
    }
  }
}

/**
 * @param {Address} address
 * @returns {http.Server}
 */
function proxyTo(address) {
  const agent = new http.Agent({ keepAlive: true, timeout: idleMs });
  const server = http.createServer((request, response) => {
    const { method, url: path, rawHeaders } = request;
    const call = http.request({ ...address, agent, method, path, headers: /** @type {any} */ (rawHeaders) }, (answer) => {
      const headers = { ...answer.headers };
      for (const name of ["connection", "keep-alive", "transfer-encoding"]) delete headers[name];
      response.writeHead(answer.statusCode ?? 502, headers).flushHeaders();
      pipeline(answer, response, () => {});
    });
    call.on("error", (error) => response.destroyed || fail(response, new Unfit(`the app gave no answer: ${error.message}`)));
    response.on("close", () => response.writableFinished || call.destroy());
    request.pipe(call);
  });

  server.on("upgrade", (request, socket, head) => {
    const fields = request.rawHeaders.map((text, i) => (i % 2 ? `${text}\r\n` : `${text}: `)).join("");
    const upstream = net.connect(address);
    upstream.write(`${request.method} ${request.url} HTTP/1.1\r\n${fields}\r\n`, "latin1");
    upstream.write(head);
    pipeline(socket, upstream, socket, () => {});
  });

  // The router checks a pod with a line that is no HTTP, which only the app can show that it still reads.
  server.on("clientError", (/** @type {Error & {rawPacket?: Buffer}} */ error, socket) => {
    if (!error.rawPacket) return void socket.destroy();
    const upstream = net.connect(address);
    upstream.write(error.rawPacket);
    socket.on("end", () => socket.destroy()).on("close", () => upstream.destroy());
    pipeline(upstream, socket, () => socket.destroy());
  });
  return server;
}

module.exports = { awaitPort, proxyTo };
