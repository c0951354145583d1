// Finds a function's handler in its code.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");

const extensions = [".js", ".mjs", ".cjs"];
const moduleSyntax = /import statement|Unexpected token 'export'|import\.meta|await is only valid/;

/**
 * Returns the handler that entry names: "file.export", "file" or "".
 * @param {string} code a file or a folder
 * @param {string} entry
 * @returns {Promise<Function>}
 */
async function load(code, entry) {
  const [, stem = entry, suffix = ""] = /^(.*)\.([^./]*)$/.exec(entry) ?? [];
  const name = extensions.includes(`.${suffix}`) ? "" : suffix;
  const file = fs.statSync(code).isDirectory() ? locate(code, stem) : code;
  const exported = await evaluate(file);

  const candidates = name
    ? [exported?.[name], exported?.default?.[name]]
    : [exported, exported?.default, exported?.default?.default];
  const handler = candidates.find((value) => typeof value === "function");
  if (!handler) {
    const wanted = name ? `no function named "${name}"` : "no function as module.exports or as its default";
    const found = Object.keys(exported ?? {}).join(", ") || "nothing";
    throw new Error(`${path.basename(file)} exports ${wanted}; it exports: ${found}`);
  }
  return handler;
}

/**
 * @param {string} folder
 * @param {string} stem the file's name without its extension, or "" for the default
 * @returns {string}
 */
function locate(folder, stem) {
  const entries = fs.readdirSync(folder).sort();
  const scripts = entries.filter((name) => extensions.includes(path.extname(name).toLowerCase()));
  const spellings = (/** @type {string} */ name) =>
    extensions.flatMap((extension) => [name + extension, name + extension.toUpperCase()]);

  let candidates = spellings(stem);
  if (!stem && scripts.length === 1) {
    candidates = scripts;
  } else if (!stem) {
    const main = entries.includes("package.json") && require(path.join(folder, "package.json")).main;
    candidates = [...(main ? [main, ...spellings(main)] : []), ...spellings("index"), "main.js", ...scripts];
  }
  const file = candidates
    .map((name) => path.join(folder, name))
    .find((name) => fs.statSync(name, { throwIfNoEntry: false })?.isFile());
  if (!file) {
    const wanted = stem ? `${stem}.js, .mjs or .cjs` : "script";
    throw new Error(`the package has no ${wanted}; it holds: ${entries.slice(0, 20).join(", ") || "nothing"}`);
  }
  return file;
}

/**
 * Runs a file as CommonJS or as an ES module, whichever it is.
 * @param {string} file
 * @returns {Promise<any>}
 */
async function evaluate(file) {
  try {
    return require(file);
  } catch (/** @type {any} */ error) {
    const isModule = ["ERR_REQUIRE_ESM", "ERR_REQUIRE_ASYNC_MODULE"].includes(error?.code);
    if (isModule && extensions.includes(path.extname(file))) return import(pathToFileURL(file).href);
    if (!isModule && !(error instanceof SyntaxError && moduleSyntax.test(error.message))) throw error;
  }
  // Older versions of node know a module only by its extension, and a single file has lost its own.
  fs.copyFileSync(file, `${file}.mjs`);
  return import(pathToFileURL(`${file}.mjs`).href);
}

module.exports = { load };
