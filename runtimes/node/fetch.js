// Web Requests and Responses on node's http.
"use strict";

const { Readable } = require("node:stream");
const { pipeline } = require("node:stream/promises");
const { Unfit, describe, fail } = require("./errors.js");
const { scheme } = require("./serving.js");

/** @typedef {import("node:http").ServerResponse} ServerResponse */

/**
 * Libraries have Response classes of their own, so the class does not tell.
 * @param {any} value
 * @returns {value is Response}
 */
function isWebResponse(value) {
  return typeof value?.arrayBuffer === "function" && typeof value.headers?.get === "function";
}

/**
 * @param {ServerResponse} response
 * @param {Response} answer
 */
async function sendWebResponse(response, answer) {
  // What fetch has brought is decoded already, whatever its headers say.
  const stale = answer.url ? ["content-encoding", "content-length"] : [];
  const dropped = ["connection", "keep-alive", "transfer-encoding", ...stale];
  response.statusCode = answer.status;
  for (const [name, value] of answer.headers) {
    if (name === "set-cookie") response.appendHeader(name, value);
    else if (!dropped.includes(name)) response.setHeader(name, value);
  }
  if (!answer.body) return void response.end();
  if (response.req.method === "HEAD") {
    response.end();
    return answer.body.cancel?.();
  }
  // A stream of events may be silent at first, and its caller is waiting for the headers.
  setImmediate(() => response.headersSent || response.flushHeaders());
  // As one of node's streams, the body learns of a caller that hangs up even while it has nothing to send.
  const body = /** @type {any} */ (answer.body);
  await pipeline(body instanceof ReadableStream ? Readable.fromWeb(/** @type {any} */ (body)) : body, response).catch((error) => {
    if (error?.code !== "ERR_STREAM_PREMATURE_CLOSE") throw error;
  });
}

/**
 * @param {import("node:http").IncomingMessage} request
 * @param {ServerResponse} response
 */
function webRequest(request, response) {
  const caller = new AbortController();
  response.on("close", () => {
    if (!response.writableFinished) caller.abort();
    // The rest of a body that was half read stands before the connection's next request.
    else if (!request.complete) request.removeAllListeners("readable").resume();
  });
  const headers = new Headers();
  for (let i = 0; i < request.rawHeaders.length; i += 2) headers.append(request.rawHeaders[i], request.rawHeaders[i + 1]);
  const hasBody = request.method !== "GET" && request.method !== "HEAD";
  return new Request(`${scheme(request)}://${request.headers.host}${request.url}`, {
    method: request.method,
    headers,
    body: hasBody ? /** @type {any} */ (request.iterator({ destroyOnReturn: false })) : undefined,
    signal: caller.signal,
    ...{ duplex: "half" },
  });
}

/**
 * Serves an app's fetch(request, variables, context).
 * @param {{fetch: Function}} app
 * @returns {import("node:http").RequestListener}
 */
function fetchListener(app) {
  const context = {
    waitUntil: (/** @type {unknown} */ work) => void Promise.resolve(work).catch((error) => console.error(describe(error))),
    passThroughOnException() {},
  };
  return async (request, response) => {
    try {
      const answer = await app.fetch(webRequest(request, response), process.env, context);
      if (!isWebResponse(answer)) throw new Unfit(`fetch must return a Response, and returned a value of type ${typeof answer}`);
      await sendWebResponse(response, answer);
    } catch (error) {
      fail(response, error);
    }
  };
}

module.exports = { fetchListener, isWebResponse, sendWebResponse };
