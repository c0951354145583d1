// context.request: the commonly used part of an Express request.
"use strict";

const http = require("node:http");
const querystring = require("node:querystring");
const zlib = require("node:zlib");
const { Unfit } = require("./errors.js");
const { scheme } = require("./serving.js");

const parameterPrefix = "x-fission-params-";

class Request extends http.IncomingMessage {
  /** @type {any} */
  body = undefined;
  /** @type {Buffer | undefined} */
  rawBody = undefined;
  /** @type {Record<string, string>} */
  params = {};

  get originalUrl() {
    return this.url ?? "/";
  }

  get path() {
    return this.originalUrl.split("?", 1)[0];
  }

  get query() {
    return querystring.parse(this.originalUrl.slice(this.path.length + 1));
  }

  get hostname() {
    return this.headers.host?.replace(/:\d+$/, "");
  }

  get protocol() {
    return scheme(this);
  }

  get ip() {
    return this.socket.remoteAddress;
  }

  /** @param {string} name */
  get(name) {
    return this.headers[name.toLowerCase()];
  }

  /** @param {string} name */
  header(name) {
    return this.get(name);
  }

  /**
   * Returns the first of types ("json", "text/*", "text/html") that the body has, or false.
   * @param {...(string | string[])} types
   */
  is(...types) {
    const actual = mediaType(this);
    const [kind, subtype] = actual.split("/");
    return types.flat().find((type) => [actual, subtype, `${kind}/*`].includes(type)) ?? false;
  }
}

/** @param {Request} request */
function mediaType(request) {
  return (request.headers["content-type"] ?? "").split(";", 1)[0].trim().toLowerCase();
}

/**
 * Sets request.params, and reads their headers as the UTF-8 that they are, where node reads Latin-1.
 * @param {Request} request
 */
function readParameters(request) {
  for (const [name, value] of Object.entries(request.headers)) {
    if (!name.startsWith(parameterPrefix)) continue;
    const text = Buffer.from(String(value), "latin1").toString();
    request.headers[name] = request.params[name.slice(parameterPrefix.length)] = text;
  }
}

/** Returns the most bytes of a body that are read for a handler. */
function bodyLimit() {
  const text = process.env.BODY_PARSER_LIMIT || "1mb";
  const match = /^([\d.]+) *([kmg]?)b?$/.exec(text.toLowerCase());
  if (!match) throw new Unfit(`BODY_PARSER_LIMIT is "${text}", not a size such as 1mb`);
  return Math.floor(Number(match[1]) * 1024 ** ["", "k", "m", "g"].indexOf(match[2]));
}

/**
 * @param {string} type
 * @returns {((bytes: Buffer) => unknown) | undefined}
 */
function parser(type) {
  const text = (/** @type {Buffer} */ bytes) => new TextDecoder().decode(bytes);
  if (type === "application/json") return (bytes) => (bytes.length ? JSON.parse(text(bytes)) : {});
  if (type === "application/x-www-form-urlencoded") return (bytes) => querystring.parse(text(bytes));
  if (type === "application/octet-stream") return (bytes) => bytes;
  return type.startsWith("text/") ? text : undefined;
}

/**
 * Returns a body's bytes, and leaves them in the request for the handler to read again.
 * @param {Request} request
 * @param {number} size
 * @returns {Promise<Buffer>}
 */
function peek(request, size) {
  return new Promise((resolve, reject) => {
    const read = () => {
      const bytes = request.read(size);
      if (!bytes) return;
      request.unshift(bytes);
      request.off("readable", read).off("error", reject);
      // The stream takes a tick to notice that nobody reads it.
      process.nextTick(resolve, bytes);
    };
    request.on("readable", read).on("error", reject);
  });
}

/**
 * Sets request.body from a JSON, form, text or octet-stream body. Any other is left for the handler to read.
 * request.rawBody has the bytes of both, unless the latter is over the limit or of unknown length.
 * @param {Request} request
 * @param {number} limit
 * @returns {Promise<{status: number, message: string} | undefined>} why the body is refused
 */
async function readBody(request, limit) {
  const parse = parser(mediaType(request));
  if (!parse) {
    const length = Number(request.headers["content-length"] ?? 0);
    const fits = length <= limit && !request.headers["transfer-encoding"];
    if (fits) request.rawBody = length ? await peek(request, length) : Buffer.alloc(0);
    return undefined;
  }

  const chunks = [];
  let size = 0;
  // The excess is read too, or the caller would see a reset in place of the answer.
  for await (const chunk of request) {
    size += chunk.length;
    if (size <= limit) chunks.push(chunk);
  }
  if (size > limit) return { status: 413, message: `the body is larger than BODY_PARSER_LIMIT, ${limit} bytes` };
  try {
    const bytes = (request.rawBody = Buffer.concat(chunks));
    const packed = ["gzip", "deflate"].includes(request.headers["content-encoding"] ?? "");
    request.body = parse(packed ? zlib.unzipSync(bytes, { maxOutputLength: limit }) : bytes);
    return undefined;
  } catch (error) {
    return { status: 400, message: `the body is not ${mediaType(request)}: ${error}` };
  }
}

module.exports = { Request, bodyLimit, readBody, readParameters };
