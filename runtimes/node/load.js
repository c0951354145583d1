// Runs a function's code, and finds out what it is: a handler, or an app that is exported or listens.
"use strict";

const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { extensions, locate, startHint } = require("./entry.js");
const { Unfit } = require("./errors.js");
const { serveHandler } = require("./handler.js");
const { Listeners, freePort, listenLimitMs } = require("./listen.js");
const { runCommand } = require("./program.js");
const { asApp } = require("./serving.js");
const { buildsApp, exportedApp, exportedHandler, missingExport } = require("./shape.js");
const { Startup } = require("./startup.js");

/** @typedef {import("./serving.js").Loaded} Loaded */

const moduleSyntax = /import statement|Unexpected token 'export'|import\.meta|await is only valid/;
const callsListen = /\.listen\s*\(|\bserve\)?\s*\(/;
const definesHandler = /\(\s*context\s*(,\s*\w+\s*)?\)\s*(=>|\{)|\bcontext\.(request|response)\b|=>\s*\(\{\s*status:\s*\d/;
const hasExports = /\bexports\b|\bexport\s/;
// This is how long a listen is waited for when the exports already say what the code is.
const briefWaitMs = 2000;

/**
 * @param {{code: string, entry: string, command: string}} order
 * @param {(error: Error) => void} onExit is called, and cannot wait for anything, if the code ends the process
 * @returns {Promise<Loaded>}
 */
async function load({ code, entry, command }, onExit) {
  const isFolder = fs.statSync(code).isDirectory();
  const port = await freePort();
  if (command) return runCommand(command, isFolder ? code : path.dirname(code), port);

  const { file, name } = locate(code, entry);
  const source = fs.readFileSync(file, "utf8");
  const links = isFolder ? enter(code, source) : [];
  process.env.PORT ??= String(port);
  if (source.includes("//# sourceMappingURL=")) process.setSourceMapsEnabled(true);

  const listeners = new Listeners(port);
  const startup = new Startup(onExit);
  try {
    const loaded = await start({ file, name, source, hint: isFolder ? startHint(code) : "" }, listeners, startup);
    if (loaded.shape === "handler") listeners.release();
    // An app may well serve its whole folder.
    else links.forEach((link) => fs.rmSync(link));
    return loaded;
  } finally {
    startup.end();
  }
}

/**
 * @param {{file: string, name: string, source: string, hint: string}} code
 * @param {Listeners} listeners
 * @param {Startup} startup
 * @returns {Promise<Loaded>}
 */
async function start({ file, name, source, hint }, listeners, startup) {
  const listens = callsListen.test(source);
  // What a handler keeps under require.main === module is for trying it out, and must not run.
  // Only the text can tell that beforehand.
  const isProgram = listens && !definesHandler.test(source);
  const isMain = isProgram || !hasExports.test(source);
  const { exported } = await startup.finish(evaluate(file, isMain));

  const handler = exportedHandler(exported, name);
  const belongsToApp = handler && (listeners.calls(handler) || buildsApp(handler, source));
  if (handler && !belongsToApp) return serveHandler(handler);

  const app = await startup.finish(exportedApp(exported, name));
  const missing = missingExport(exported, name);
  if (name && !app && !handler) throw new Unfit(`${path.basename(file)} ${missing.text}`);

  // An app's own server comes first: it may have WebSockets, or wait for a database.
  const isKnown = Boolean(app ?? handler) || missing.isCertain;
  const waitMs = isKnown ? Number(listens) * briefWaitMs : listenLimitMs();
  const { found, why } = await startup.wait((signal) => listeners.first(signal), waitMs);
  const server = found ?? listeners.chosen() ?? app;
  if (server) return asApp(server);
  if (handler) return serveHandler(handler);
  throw new Unfit(`${path.basename(file)} ${why} and ${missing.text}${hint}${startup.lastWords()}`);
}

/**
 * Makes the code's folder the working directory. Handlers once started in the root, so a relative
 * path to one of the pod's volumes that the code spells out is kept working by a link.
 * @param {string} folder
 * @param {string} source
 * @returns {string[]} the links
 */
function enter(folder, source) {
  const before = process.cwd();
  process.chdir(folder);
  const scripts = fs.readdirSync(".", { withFileTypes: true }).filter((e) => e.isFile() && extensions.includes(path.extname(e.name)));
  const text = [source, ...scripts.map((script) => fs.readFileSync(script.name, "utf8"))].join("\n");
  return ["secrets", "configs", "userfunc"].flatMap((volume) => {
    const isNamed = new RegExp(`["'\`](\\./)?${volume}[/"'\`]`).test(text);
    if (!isNamed || !fs.existsSync(path.join(before, volume))) return [];
    try {
      fs.symlinkSync(path.join(before, volume), volume);
      return [path.resolve(volume)];
    } catch {
      return []; // The package has that name itself, or is read-only.
    }
  });
}

/**
 * Runs a file as CommonJS or as an ES module, whichever it is.
 * @param {string} file
 * @param {boolean} isMain whether it is to find itself started as by "node FILE"
 * @returns {Promise<{exported: any}>} wrapped, since awaiting a Fastify app would start it
 */
async function evaluate(file, isMain) {
  const importing = async (/** @type {string} */ module) => {
    if (isMain) process.argv[1] = fs.realpathSync(module);
    return { exported: await import(pathToFileURL(module).href) };
  };
  try {
    return { exported: isMain ? requireAsMain(file) : require(file) };
  } catch (/** @type {any} */ error) {
    const needsImport = ["ERR_REQUIRE_ESM", "ERR_REQUIRE_ASYNC_MODULE"].includes(error?.code);
    if (needsImport && extensions.includes(path.extname(file))) return importing(file);
    const hasModuleSyntax = error instanceof SyntaxError && moduleSyntax.test(error.message);
    if (!needsImport && !hasModuleSyntax) throw error;
  }
  // Older versions of node know a module only by its extension, and a single file has lost its own.
  fs.copyFileSync(file, `${file}.mjs`);
  return importing(`${file}.mjs`);
}

/**
 * Module.runMain would not do: it neither returns the exports nor throws what an ES module throws.
 * @param {string} file
 */
function requireAsMain(file) {
  const main = /** @type {any} */ (new Module("."));
  process.argv[1] = fs.realpathSync(file);
  Object.assign(process, { mainModule: main });
  require.cache[process.argv[1]] = main;
  try {
    main.load(process.argv[1]);
  } catch (error) {
    delete require.cache[process.argv[1]];
    throw error;
  }
  return main.exports;
}

module.exports = { load };
