// Serves a handler in Fission's conventions: (context), (context, callback) or (socket, clients).
"use strict";

const { AsyncLocalStorage } = require("node:async_hooks");
const { isData, isStated, send } = require("./answer.js");
const { Unfit, describe, fail } = require("./errors.js");
const { Request, bodyLimit, readBody, readParameters } = require("./request.js");
const { Response } = require("./response.js");
const { createServer } = require("./serving.js");
const websocket = require("./websocket.js");

// This is how long a handler that has returned is taken to be still at work on its own answer.
const ownAnswerMs = 1000;

class Handler {
  #run;
  #namesResponse;
  #hinted = false;
  /** @type {AsyncLocalStorage<Response>} */
  #owner = new AsyncLocalStorage();

  /** @param {Function} run */
  constructor(run) {
    this.#run = run;
    this.#namesResponse = /\.response\b/.test(String(run));
    // A throw on the way to the callback would leave its call waiting.
    process.on("uncaughtException", () => {
      const response = this.#owner.getStore();
      if (response) later(response, () => fail(response, new Unfit("the handler threw before it called its callback")));
    });
  }

  /**
   * @param {Request} request
   * @param {Response} response
   */
  call(request, response) {
    return this.#run.length >= 2 ? this.#callBack(request, response) : this.#callForResult(request, response);
  }

  /**
   * @param {Request} request
   * @param {Response} response
   */
  async #callBack(request, response) {
    /** @type {(status?: any, body?: any, headers?: object) => void} */
    const callback = (status, body, headers) => {
      if (status instanceof Error) fail(response, status);
      else if (status) send(response, isStated(status) ? status : { status, body, headers });
      else if (isStated(body)) send(response, body);
      else later(response, () => this.#hint("called its callback without a status"));
    };
    const result = await this.#owner.run(response, () => this.#run({ request, response }, callback));
    if (isStated(result)) later(response, () => send(response, result));
    else if (isData(result)) later(response, () => this.#hint("takes two arguments, so what it returns is ignored"));
  }

  /**
   * @param {Request} request
   * @param {Response} response
   */
  async #callForResult(request, response) {
    let mayAnswer = this.#namesResponse;
    let handedOn = this.#run.length > 0;
    const context = new Proxy({ request, response }, {
      get(target, key) {
        handedOn = false;
        mayAnswer ||= key === "response";
        return Reflect.get(target, key);
      },
    });

    const result = await this.#run(context);
    if (response.headersSent) return;
    if (isStated(result)) return send(response, result);
    // On Fission's image, returning {} is how a handler says that it will answer later.
    const defers = mayAnswer && result?.constructor === Object && Object.keys(result).length === 0;
    // As in "context => queue.push(context)", where whoever has the context answers.
    const incidental = handedOn && ["number", "boolean"].includes(typeof result);
    if (defers || incidental || !isData(result)) return later(response, () => this.#hint("returned no answer"));

    const answer = () => send(response, { status: response.statusCode, body: result });
    return mayAnswer ? later(response, answer) : answer();
  }

  /** @param {string} what */
  #hint(what) {
    if (this.#hinted) return;
    this.#hinted = true;
    const ways = this.#run.length >= 2 ? "call callback(200, body)" : "return {status: 200, body}";
    console.error(`the handler ${what}, and its call is still waiting: ${ways}, or answer through context.response`);
  }
}

/**
 * Acts unless the handler soon answers by itself.
 * @param {Response} response
 * @param {() => void} act
 */
function later(response, act) {
  if (response.headersSent) return;
  const timer = setTimeout(() => response.headersSent || act(), ownAnswerMs);
  response.once("finish", () => clearTimeout(timer));
}

/**
 * Refuses a function that uses its callback as node's response, which would fail on every call.
 * @param {Function} run
 */
function checkArguments(run) {
  const source = String(run);
  const [, second] = /^[^(]*\(\s*\w+\s*,\s*(res|response)\s*[,)]/.exec(source) ?? [];
  const usesResponse = second && new RegExp(`(?<![.\\w])${second}\\.(end|send|json|status|write|writeHead|setHeader)\\(`).test(source);
  const callsBack = second && new RegExp(`\\b${second}\\(`).test(source);
  if (!usesResponse || callsBack) return;
  throw new Unfit(
    "the exported function takes (request, response), but a function of two arguments is called with " +
      "(context, callback); export http.createServer(thatFunction) instead",
  );
}

/**
 * @param {Function} run
 * @returns {import("./serving.js").Loaded}
 */
function serveHandler(run) {
  checkArguments(run);
  const limit = bodyLimit();
  const handler = new Handler(run);
  const server = createServer({ IncomingMessage: Request, ServerResponse: Response }, async (request, response) => {
    try {
      readParameters(request);
      const refusal = await readBody(request, limit);
      if (refusal) response.status(refusal.status).type("text").send(`${refusal.message}\n`);
      else await handler.call(request, response);
    } catch (error) {
      fail(response, error);
    }
  });

  /** @type {Set<websocket.WebSocket>} */
  const clients = new Set();
  server.on("upgrade", async (request, socket, head) => {
    const client = websocket.accept(request, socket, head, clients);
    try {
      if (client) await run(client, clients);
    } catch (error) {
      console.error(describe(error));
      client?.close(1011);
    }
  });
  return { shape: "handler", server };
}

module.exports = { serveHandler };
