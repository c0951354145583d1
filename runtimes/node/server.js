// The node runtime: loads one function when it is asked to specialize, then passes it every call.
"use strict";

const http = require("node:http");
const path = require("node:path");
const { load } = require("./load.js");
const { Request, readBody } = require("./request.js");
const { Response } = require("./response.js");
const websocket = require("./websocket.js");

const root = process.env.LODGE_ROOT ?? "";

/** @type {Function | undefined} */
let handler;
let loading = false;

/**
 * @param {Request} request
 * @param {Response} response
 */
async function specialize(request, response) {
  if (handler || loading) {
    response.status(400).type("text").send("a function is loaded already\n");
    return;
  }
  loading = true;
  try {
    const order = request.path === "/specialize" ? { filepath: "/userfunc/user" } : request.body;
    const code = order.filepath.startsWith(`${root}/`) ? order.filepath : path.join(root, order.filepath);
    handler = await load(code, order.functionName ?? "");
    response.status(202).end();
  } catch (error) {
    const cause = describe(error);
    console.error(cause);
    response.status(500).type("text").send(`${cause}\n`);
  } finally {
    loading = false;
  }
}

/**
 * Returns an error's stack, which names the file and line, without the frames of node and of this runtime.
 * @param {any} error
 * @returns {string}
 */
function describe(error) {
  const ours = (/** @type {string} */ line) =>
    line.includes(__dirname + path.sep) || /^\s+at .*node:internal/.test(line);
  return String(error?.stack ?? error).split("\n").filter((line) => !ours(line)).join("\n");
}

/**
 * @param {Function} handler
 * @param {Request} request
 * @param {Response} response
 */
async function call(handler, request, response) {
  /** @type {(status?: number, body?: any, headers?: object) => void} */
  const answer = (status, body, headers) => {
    // Without a status, the handler answers through context.response.
    if (!status || response.headersSent) return;
    try {
      response.status(status).set(headers ?? {}).send(body);
    } catch (error) {
      fail(response, error);
    }
  };
  const context = { request, response };
  if (handler.length >= 2) {
    await handler(context, answer);
    return;
  }
  const result = await handler(context);
  answer(result?.status, result?.body, result?.headers);
}

/**
 * @param {Response} response
 * @param {unknown} error
 */
function fail(response, error) {
  console.error(describe(error));
  if (!response.headersSent) {
    response.status(500).type("text").send("Internal server error");
  } else if (!response.writableEnded) {
    response.destroy();
  }
}

/**
 * @param {Request} request
 * @param {Response} response
 */
async function serve(request, response) {
  const refusal = await readBody(request);
  if (refusal) {
    response.status(refusal.status).type("text").send(`${refusal.message}\n`);
  } else if (request.method === "POST" && ["/specialize", "/v2/specialize"].includes(request.path)) {
    await specialize(request, response);
  } else if (handler) {
    await call(handler, request, response);
  } else {
    response.status(500).type("text").send("no function is loaded\n");
  }
}

// The router decides how long a call may take and when a connection has idled for too long.
const server = http.createServer(
  { IncomingMessage: Request, ServerResponse: Response, requestTimeout: 0, maxHeaderSize: 1 << 20 },
  (request, /** @type {any} */ response) => serve(request, response).catch((error) => fail(response, error)),
);
server.keepAliveTimeout = 0;

/** @type {Set<websocket.WebSocket>} */
const clients = new Set();
server.on("upgrade", async (request, socket, head) => {
  const client = websocket.accept(request, socket, head, clients);
  if (!client) return;
  try {
    if (!handler) throw new Error("no function is loaded");
    await handler(client, clients);
  } catch (error) {
    console.error(describe(error));
    client.close(1011);
  }
});

// One call's forgotten promise must not end the calls beside it.
process.on("unhandledRejection", (error) => console.error(describe(error)));
// The pod has drained by the time the signal comes.
for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => process.exit(0));

const mapped = /(?:^|,)8888=(\d+)/.exec(process.env.LODGE_PORTS ?? "");
server.listen(mapped ? { host: "127.0.0.1", port: Number(mapped[1]) } : { port: 8888 });
