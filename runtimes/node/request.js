// context.request: the commonly used part of an Express request.
"use strict";

const http = require("node:http");
const querystring = require("node:querystring");
const zlib = require("node:zlib");

const limit = parseSize(process.env.BODY_PARSER_LIMIT || "1mb");

class Request extends http.IncomingMessage {
  /** @type {any} */
  body = undefined;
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
    return "http";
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

/** @param {string} text such as "512kb" */
function parseSize(text) {
  const match = /^([\d.]+) *([kmg]?)b?$/.exec(text.toLowerCase());
  if (!match) throw new Error(`BODY_PARSER_LIMIT is "${text}", not a size such as 1mb`);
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
 * Sets request.body from a JSON, form, text or octet-stream body. Any other is left for the handler to read.
 * @param {Request} request
 * @returns {Promise<{status: number, message: string} | undefined>} why the body is refused
 */
async function readBody(request) {
  const parse = parser(mediaType(request));
  if (!parse) return undefined;

  const chunks = [];
  let size = 0;
  // The excess is read too, or the caller would see a reset in place of the answer.
  for await (const chunk of request) {
    size += chunk.length;
    if (size <= limit) chunks.push(chunk);
  }
  if (size > limit) return { status: 413, message: `the body is larger than BODY_PARSER_LIMIT, ${limit} bytes` };
  try {
    const bytes = Buffer.concat(chunks);
    const packed = ["gzip", "deflate"].includes(request.headers["content-encoding"] ?? "");
    request.body = parse(packed ? zlib.unzipSync(bytes, { maxOutputLength: limit }) : bytes);
    return undefined;
  } catch (error) {
    return { status: 400, message: `the body is not ${mediaType(request)}: ${error}` };
  }
}

module.exports = { Request, readBody };
