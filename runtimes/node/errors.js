// Errors as the function's author should read them.
"use strict";

const path = require("node:path");
const { inspect } = require("node:util");

/** The runtime's own finding about the code, which no stack would explain. */
class Unfit extends Error {}

/**
 * Returns an error's stack, which names the file and line, without the frames of node and of this runtime.
 * @param {any} error
 * @returns {string}
 */
function describe(error) {
  if (error instanceof Unfit) return error.message;
  const ours = (/** @type {string} */ line) =>
    line.includes(__dirname + path.sep) || /^\s+at (.*\(|async )?node:/.test(line);
  const text = typeof error?.stack === "string" ? error.stack : inspect(error);
  const lines = text.split("\n").filter((/** @type {string} */ line) => !ours(line));
  // A failed fetch or connection keeps its reason one level down.
  const reason = error?.cause ?? error?.errors?.[0];
  if (reason instanceof Error) lines.push(`caused by ${reason}`);
  return lines.join("\n");
}

/**
 * Logs why a call failed, and tells its caller only that it did.
 * @param {import("node:http").ServerResponse} response
 * @param {unknown} error
 */
function fail(response, error) {
  console.error(describe(error));
  if (!response.headersSent) {
    for (const name of ["Content-Length", "Content-Encoding"]) response.removeHeader(name);
    response.writeHead(500, { "Content-Type": "text/plain; charset=utf-8" }).end("Internal server error");
  } else if (!response.writableEnded) {
    response.destroy();
  }
}

module.exports = { Unfit, describe, fail };
