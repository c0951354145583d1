// Runs a function that is a command, such as "npm start", which listens on $PORT.
"use strict";

const { spawn } = require("node:child_process");
const { once } = require("node:events");
const { constants } = require("node:os");
const path = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const { Unfit } = require("./errors.js");
const { listenLimitMs } = require("./listen.js");
const { awaitPort, proxyTo } = require("./proxy.js");
const { asApp } = require("./serving.js");
const { Tail } = require("./startup.js");

const lastOutputMs = 200;

/**
 * @param {string} command
 * @param {string} folder
 * @param {number} port
 * @returns {Promise<import("./serving.js").Loaded>}
 */
async function runCommand(command, folder, port) {
  const limitMs = listenLimitMs();
  const PATH = [path.join(folder, "node_modules/.bin"), process.env.PATH].join(path.delimiter);
  const env = { npm_config_update_notifier: "false", ...process.env, PATH, PORT: String(port) };
  const child = spawn("sh", ["-c", command], { cwd: folder, env, stdio: ["ignore", "pipe", "pipe"] });
  const tail = new Tail();
  child.stdout.on("data", (chunk) => tail.add(chunk)).pipe(process.stdout);
  child.stderr.on("data", (chunk) => tail.add(chunk)).pipe(process.stderr);

  // A process that the command left behind may keep its output open.
  const closed = new Promise((resolve) => child.on("close", resolve));
  const exited = once(child, "exit").then(async ([code, signal]) => {
    await Promise.race([closed, sleep(lastOutputMs)]);
    return Number(code ?? 128 + constants.signals[/** @type {NodeJS.Signals} */ (signal)]);
  });

  const waiting = new AbortController();
  const outcome = await Promise.race([
    awaitPort(port, waiting.signal),
    exited.then((code) => `exited with code ${code} before it listened on $PORT`),
    sleep(limitMs, `does not listen on $PORT within ${limitMs / 1000} s`, { signal: waiting.signal }),
  ]).finally(() => waiting.abort());
  if (typeof outcome === "string") {
    child.kill("SIGKILL");
    throw new Unfit(`the command "${command}" ${outcome}${tail}`);
  }

  let stopping = false;
  for (const signal of /** @type {const} */ (["SIGTERM", "SIGINT"])) process.on(signal, () => (stopping = child.kill(signal)));
  // The pod is replaced as after any crash.
  void exited.then((code) => {
    if (!stopping) console.error(`the command "${command}" exited with code ${code}`);
    process.exit(stopping ? 0 : code || 1);
  });
  return asApp(proxyTo(outcome));
}

module.exports = { runCommand };
