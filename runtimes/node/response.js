// context.response: the commonly used part of an Express response.
"use strict";

const http = require("node:http");
const { pipeline } = require("node:stream");

/** @type {Record<string, string>} */
const types = {
  css: "text/css; charset=utf-8",
  csv: "text/csv; charset=utf-8",
  html: "text/html; charset=utf-8",
  jpeg: "image/jpeg",
  jpg: "image/jpeg",
  js: "text/javascript; charset=utf-8",
  json: "application/json; charset=utf-8",
  pdf: "application/pdf",
  png: "image/png",
  svg: "image/svg+xml",
  text: "text/plain; charset=utf-8",
  txt: "text/plain; charset=utf-8",
  xml: "application/xml",
};

/** @extends {http.ServerResponse<any>} */
class Response extends http.ServerResponse {
  locals = {};

  /** @param {number} code */
  status(code) {
    this.statusCode = code;
    return this;
  }

  /**
   * @param {string | object} name a header, or an object of several
   * @param {any} [value]
   */
  set(name, value) {
    if (Object.prototype.toString.call(name) === "[object Headers]") return this.setHeaders(/** @type {Headers} */ (name));
    const headers = typeof name === "string" ? [[name, value]] : Object.entries(name);
    for (const [key, text] of headers) this.setHeader(key, text);
    return this;
  }

  /**
   * @param {string | object} name
   * @param {any} [value]
   */
  header(name, value) {
    return this.set(name, value);
  }

  /** @param {string} name */
  get(name) {
    return this.getHeader(name);
  }

  /**
   * @param {string} name
   * @param {string | string[]} value
   */
  append(name, value) {
    return this.set(name, [this.get(name) ?? [], value].flat());
  }

  /** @param {string} type a media type, or an extension */
  type(type) {
    const known = types[type.replace(/^\./, "")] ?? "application/octet-stream";
    return this.set("Content-Type", type.includes("/") ? type : known);
  }

  /**
   * @param {string} name
   * @param {string} value
   * @param {{path?: string, domain?: string, maxAge?: number, expires?: Date, httpOnly?: boolean,
   *   secure?: boolean, sameSite?: string | boolean}} [options]
   */
  cookie(name, value, { path = "/", domain, maxAge, expires, httpOnly, secure, sameSite } = {}) {
    const parts = [
      `${name}=${encodeURIComponent(value)}`,
      `Path=${path}`,
      domain && `Domain=${domain}`,
      maxAge !== undefined && `Max-Age=${Math.floor(maxAge / 1000)}`,
      expires && `Expires=${expires.toUTCString()}`,
      httpOnly && "HttpOnly",
      secure && "Secure",
      sameSite && `SameSite=${sameSite === true ? "Strict" : sameSite}`,
    ];
    return this.append("Set-Cookie", parts.filter(Boolean).join("; "));
  }

  /**
   * @param {number | string} status the status, or the URL for a 302
   * @param {string} [url]
   */
  redirect(status, url) {
    return this.set("Location", url ?? status).sendStatus(url === undefined ? 302 : Number(status));
  }

  /** @param {number} code */
  sendStatus(code) {
    return this.status(code).type("text").send(http.STATUS_CODES[code] ?? String(code));
  }

  /** @param {unknown} value */
  json(value) {
    return this.#defaultType("json").end(JSON.stringify(value));
  }

  /** @param {any} [body] text, bytes, a readable stream, or a value to send as JSON */
  send(body) {
    if (body === undefined || body === null) return this.end();
    if (typeof body === "string") return this.#defaultType("html").end(body);
    if (body instanceof Uint8Array) return this.#defaultType("bin").end(body);
    if (typeof body.pipe !== "function" && typeof body.getReader !== "function") return this.json(body);
    return pipeline(body, this, (error) => error && console.error(`the answer was cut short: ${error}`));
  }

  /** @param {string} type */
  #defaultType(type) {
    return this.hasHeader("Content-Type") ? this : this.type(type);
  }
}

module.exports = { Response };
