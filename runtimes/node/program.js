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
// Neither sh nor npm passes a signal on, so the command has a process group. The group ends
// when descriptor 3 closes, which it does however the runtime dies.
const launcher = `(trap '' TERM INT; read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec sh -c "$0" 3<&-`;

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
  const child = spawn("sh", ["-c", launcher, command], { cwd: folder, env, detached: true, stdio: ["ignore", "pipe", "pipe", "pipe"] });
  const [, stdout, stderr, lifeline] = /** @type {any[]} */ (child.stdio);
  const tail = new Tail();
  stdout.on("data", tail.add.bind(tail)).pipe(process.stdout);
  stderr.on("data", tail.add.bind(tail)).pipe(process.stderr);

  // The output closes when the last of the command's processes has ended.
  const closed = Promise.allSettled([once(stdout, "close"), once(stderr, "close")]);
  const exited = once(child, "exit").then(async ([code, signal]) => {
    await Promise.race([closed, sleep(lastOutputMs)]);
    return Number(code ?? 128 + constants.signals[/** @type {NodeJS.Signals} */ (signal)]);
  });

  const waiting = new AbortController();
  const outcome = await Promise.race([
    awaitPort(port, waiting.signal),
    exited.then((code) => `exited with code ${code} before it listened on $PORT`),
    sleep(limitMs, `does not listen on $PORT within ${limitMs / 1000} s (LISTEN_TIMEOUT)`, { signal: waiting.signal }),
  ]).finally(() => waiting.abort());
  if (typeof outcome === "string") {
    lifeline.destroy();
    throw new Unfit(`the command "${command}" ${outcome}${tail}`);
  }

  let stopping = false;
  for (const signal of ["SIGTERM", "SIGINT"]) {
    process.on(signal, () => {
      stopping = true;
      process.kill(-Number(child.pid), signal);
      void closed.then(() => process.exit(0));
    });
  }
  void exited.then((code) => {
    if (stopping) return;
    // The pod is replaced, as after any crash.
    console.error(`the command "${command}" exited with code ${code}`);
    process.exit(code || 1);
  });
  return asApp(proxyTo(outcome));
}

module.exports = { runCommand };
