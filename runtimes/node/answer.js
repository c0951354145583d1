// Turns what a handler returns into its answer.
"use strict";

const http = require("node:http");
const { fail } = require("./errors.js");
const { isWebResponse, sendWebResponse } = require("./fetch.js");

const isStatus = (/** @type {unknown} */ value) => ["number", "string"].includes(typeof value) && /^[1-9]\d\d$/.test(String(value));

/**
 * Reports whether a value states its status: {status, body, headers}, a web Response, or Lambda's {statusCode, ...}.
 * @param {any} value
 */
function isStated(value) {
  const isNodes = value instanceof http.OutgoingMessage || value instanceof http.IncomingMessage;
  return !isNodes && [value?.status, value?.statusCode].some(isStatus);
}

/**
 * Reports whether a value can be meant as a body, unlike the timer or stream that an arrow function happens to return.
 * @param {any} value
 */
function isData(value) {
  if (["string", "number", "boolean"].includes(typeof value)) return true;
  if (typeof value !== "object" || value === null) return false;
  const isHandle = ["on", "unref"].some((method) => typeof value[method] === "function");
  return !isHandle;
}

/**
 * @param {import("./response.js").Response} response
 * @param {any} answer
 */
function send(response, answer) {
  if (response.headersSent) return;
  if (isWebResponse(answer)) return void sendWebResponse(response, answer).catch((error) => fail(response, error));
  try {
    const status = isStatus(answer.statusCode) && !isStatus(answer.status) ? answer.statusCode : answer.status;
    const body = answer.isBase64Encoded ? Buffer.from(answer.body, "base64") : answer.body;
    response.status(status).set(answer.headers ?? {}).send(body);
  } catch (error) {
    fail(response, error);
  }
}

module.exports = { isData, isStated, send };
