// Tells handlers and apps by what a module exports.
"use strict";

const http = require("node:http");
const { Unfit } = require("./errors.js");
const { fetchListener } = require("./fetch.js");

const isFunction = (/** @type {unknown} */ value) => typeof value === "function";
// An Express app is a function too, and so is its Router.
const isExpress = (/** @type {any} */ value) => isFunction(value?.handle) && isFunction(value.use);

/**
 * @param {any} exported
 * @param {string} name
 * @returns {any[]}
 */
function candidates(exported, name) {
  if (name) return [exported?.[name], exported?.default?.[name]];
  return [exported, exported?.default, exported?.default?.default];
}

/**
 * @param {any} exported
 * @param {string} name the export, or "" for the default
 * @returns {Function | undefined}
 */
function exportedHandler(exported, name) {
  const isClass = (/** @type {Function} */ value) => /^class\b/.test(String(value));
  return candidates(exported, name).find((value) => isFunction(value) && !isExpress(value) && !isClass(value));
}

/**
 * Reports whether a function is a program's way to make or start its app, exported for its tests.
 * @param {Function} exported
 * @param {string} source its file's
 */
function buildsApp(exported, source) {
  return /\b(express|fastify|koa|hono|createServer|listen)\s*\(/i.test(String(exported)) && /\.listen\s*\(/.test(source);
}

/**
 * @param {any} exported
 * @param {string} name
 * @returns {Promise<http.Server | undefined>} a server for the app, if there is one
 */
async function exportedApp(exported, name) {
  for (const each of name ? [name] : ["", "server", "app"]) {
    for (const value of candidates(exported, each)) {
      const server = await serverOf(value instanceof Promise ? await value : value);
      if (server) return server;
    }
  }
  return undefined;
}

/**
 * @param {any} app
 * @returns {Promise<http.Server | undefined>}
 */
async function serverOf(app) {
  if (app instanceof http.Server) return app;
  if (isFunction(app) && isExpress(app)) {
    if (!isFunction(app.listen)) throw new Unfit("the export is an Express Router; export an app: express().use(router)");
    return http.createServer(app);
  }
  const isFastify = isFunction(app?.ready) && app.server instanceof http.Server;
  if (isFastify) {
    await app.ready();
    return app.server;
  }
  const isKoa = isFunction(app?.callback) && isFunction(app.listen);
  if (isKoa) return http.createServer(app.callback());
  return isFunction(app?.fetch) ? http.createServer(fetchListener(app)) : undefined;
}

/**
 * Says what is wrong with exports that are neither a handler nor an app.
 * @param {any} exported
 * @param {string} name
 * @returns {{text: string, isCertain: boolean}} isCertain if they are not those of a program that will listen
 */
function missingExport(exported, name) {
  const isObject = typeof exported === "object" && exported !== null;
  const names = isObject ? Object.keys(exported).filter((key) => key !== "__esModule") : [];
  const found = isObject ? names.join(", ") || "nothing" : `a ${isFunction(exported) ? "class" : typeof exported}`;
  if (name) return { text: `exports no function named "${name}"; it exports: ${found}`, isCertain: true };

  let text = `exports no function or app as module.exports or as its default; it exports: ${found}`;
  const named = names.find((key) => isFunction(exported[key]));
  if (named) text += `. To call "${named}" with Fission's context, set the entry point to FILE.${named}`;
  return { text, isCertain: !isObject || names.includes("handler") };
}

module.exports = { buildsApp, exportedApp, exportedHandler, missingExport };
