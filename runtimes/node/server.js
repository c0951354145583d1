// The node runtime: loads one function when it is asked to specialize, then gives it every connection.
"use strict";

const net = require("node:net");
const path = require("node:path");
const { json } = require("node:stream/consumers");
const { describe } = require("./errors.js");
const { load } = require("./load.js");
const { markCalls, markOutput } = require("./output.js");
const { createServer } = require("./serving.js");

/** @typedef {import("node:http").IncomingMessage} Request */
/** @typedef {import("node:http").ServerResponse} Response */

const root = process.env.LODGE_ROOT ?? "";
const mapped = /(?:^|,)8888=(\d+)/.exec(process.env.LODGE_PORTS ?? "");
const address = mapped ? { host: "127.0.0.1", port: Number(mapped[1]) } : { port: 8888 };
// Node reads these as it starts, which is before it knows its function.
const startupVariables = ["NODE_OPTIONS", "NODE_EXTRA_CA_CERTS", "NODE_PATH"];
const shutdownMs = 5000;

/** @type {import("./serving.js").Loaded | undefined} */
let loaded;
let loading = false;

/**
 * @param {Response} response
 * @param {number} status
 * @param {string} text
 */
function refuse(response, status, text) {
  response.writeHead(status, { "Content-Type": "text/plain; charset=utf-8" }).end(`${text}\n`);
}

/** @param {Request} request */
async function readOrder(request) {
  /** @type {any} */
  const order = request.url === "/specialize" ? { filepath: "/userfunc/user" } : await json(request);
  const variables = order.variables ?? {};
  for (const name of startupVariables.filter((name) => name in variables && !order.command)) {
    console.error(`${name} has no effect, since node is already running; it has if the function is deployed with a command`);
  }
  // A PORT that names the runtime's own port is the node's doing, and of no use to the code.
  if (process.env.PORT === String(address.port)) delete process.env.PORT;
  Object.assign(process.env, variables);
  const code = order.filepath.startsWith(`${root}/`) ? order.filepath : path.join(root, order.filepath);
  return { code, entry: order.functionName ?? "", command: order.command ?? "" };
}

/**
 * @param {Request} request
 * @param {Response} response
 */
async function specialize(request, response) {
  const fail = (/** @type {unknown} */ error) => {
    const cause = describe(error);
    console.error(cause);
    refuse(response, 500, cause);
  };
  loading = true;
  try {
    const order = await readOrder(request);
    // With nothing of the runtime's to wait for, node tells when the code has nothing left to do.
    front.unref();
    loaded = await load(order, fail);
    // What a command writes comes through a pipe, which does not tell for which call.
    if (!order.command) markCalls(loaded.server);
    response.writeHead(202, { "X-Lodge-Shape": loaded.shape }).end();
  } catch (error) {
    fail(error);
  } finally {
    front.ref();
    loading = false;
  }
}

// This server keeps no connection, since the next request on it may be the function's.
const unloaded = createServer({}, (request, response) => {
  response.setHeader("Connection", "close");
  const specializes = request.method === "POST" && ["/specialize", "/v2/specialize"].includes(request.url ?? "");
  if (!specializes) refuse(response, 500, "no function is loaded");
  else if (loading || loaded) refuse(response, 400, "a function is loaded already");
  else void specialize(request, response);
});

const front = net.createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
  if (loaded) loaded.server.emit("connection", socket);
  else unloaded.emit("connection", socket.unref());
});

// One call's forgotten promise or late throw must not end the calls beside it.
process.on("unhandledRejection", (error) => console.error(describe(error)));
process.on("uncaughtException", (error) => console.error(describe(error)));

// The pod has drained by the time the signal comes, so only an app's own shutdown is waited for.
for (const signal of ["SIGTERM", "SIGINT"]) {
  process.on(signal, () => {
    const shutsDown = loaded?.shape === "app" && process.listenerCount(signal) > 1;
    if (!shutsDown) process.exit(0);
    front.close();
    setTimeout(() => process.exit(0), shutdownMs).unref();
  });
}

front.on("error", (error) => {
  console.error(describe(error));
  if (!front.listening) process.exit(1);
});
markOutput();
front.listen(address);
