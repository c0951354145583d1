// Finds the file that a function starts from.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { Unfit } = require("./errors.js");

const extensions = [".js", ".mjs", ".cjs"];
// TypeScript arrives compiled, each file beside its source.
const typescript = /\.[cm]?ts$|\.tsx$/;
const usualNames = ["", "src/", "dist/", "build/"].flatMap((folder) =>
  ["index", "server", "main", "app"].map((name) => folder + name),
);
const runners = ["node", "nodemon", "tsx", "ts-node"];
const importsFramework = /(require\(|from)\s*["'](express|fastify|koa|hono)["']/;

/**
 * @param {string} code a file or a folder
 * @param {string} entry "file.export", "file" or ""
 * @returns {{file: string, name: string}} the file, and the export if entry names one
 */
function locate(code, entry) {
  const [, stem = entry, suffix = ""] = /^(.*)\.([^./]*)$/.exec(entry) ?? [];
  const namesFile = extensions.includes(`.${suffix}`) || typescript.test(entry);
  const name = namesFile ? "" : suffix;
  if (!fs.statSync(code).isDirectory()) return { file: code, name };

  const file = stem ? first(code, [...spellings(stem), stem]) : choose(code);
  if (!file) {
    const wanted = stem ? `${stem}.js, .mjs or .cjs` : "script";
    const names = fs.readdirSync(code).sort();
    const held = names.slice(0, 20).join(", ") || "nothing";
    const isUncompiled = names.some((name) => typescript.test(name) || name === "tsconfig.json");
    const hint = isUncompiled ? ". TypeScript runs once lodge deploy or a build script has compiled it" : "";
    throw new Unfit(`the package has no ${wanted}; it holds: ${held}${hint}${startHint(code)}`);
  }
  return { file, name };
}

/**
 * Picks the file of a package that names no entry point. A handler is found where Fission looks for
 * it, even if it has a start script for trying it out. An app is found where npm start would.
 * @param {string} folder
 * @returns {string | undefined}
 */
function choose(folder) {
  const { main, scripts } = manifest(folder);
  const isScript = (/** @type {string} */ name) => extensions.includes(path.extname(name).toLowerCase());
  const loose = fs.readdirSync(folder).sort().filter(isScript);
  const declared = first(folder, [...(typeof main === "string" ? resolutions(main) : []), ...spellings("index"), "main.js"]);
  const fissions = loose.length === 1 ? first(folder, loose) : (declared ?? first(folder, loose));
  const isAlone = loose.length === 1 && !/^\.|\.config\./.test(loose[0]) && !scripts?.start && !scripts?.build;
  if (isAlone) return fissions;
  if (fissions && readsAsHandler(fissions)) return fissions;

  const started = first(folder, startedFiles(scripts?.start).flatMap(resolutions));
  const mayBeHandler = declared && !importsFramework.test(fs.readFileSync(declared, "utf8"));
  if (mayBeHandler) return declared;
  return started ?? declared ?? first(folder, usualNames.flatMap(spellings)) ?? fissions;
}

/** @param {string} file */
function readsAsHandler(file) {
  const source = fs.readFileSync(file, "utf8");
  const exportsDefault = /module\.exports\s*=(?!\s*\{)|export\s+default(?!\s*\{)/.test(source);
  const answers = /\bcontext\b|\bstatus:\s*\d|\(\{\s*(request|response)\b/.test(source);
  return exportsDefault && answers && !importsFramework.test(source);
}

/**
 * Returns the words of a start script, such as "node dist/index.js", that may be its file.
 * @param {unknown} script
 */
function startedFiles(script) {
  const command = String(script ?? "").split("&&").at(-1) ?? "";
  const words = command.trim().split(/\s+/).map((word) => word.replace(/^["']|["']$/g, ""));
  const runner = words.findIndex((word) => runners.includes(word));
  const isValue = (/** @type {number} */ i) => ["-r", "--require", "--import", "--env-file"].includes(words[i - 1]);
  return words.filter((word, i) => runner >= 0 && i > runner && !word.startsWith("-") && !isValue(i));
}

/**
 * Says what to do about a package whose start script runs some other program, such as "next start".
 * @param {string} folder
 */
function startHint(folder) {
  const start = manifest(folder).scripts?.start;
  const runsProgram = start && startedFiles(start).length === 0;
  return runsProgram ? `. To run its start script, "${start}", deploy it with --command "npm start"` : "";
}

/**
 * @param {string} folder
 * @returns {{main?: unknown, scripts?: {start?: unknown, build?: unknown}}}
 */
function manifest(folder) {
  const file = first(folder, ["package.json"]);
  return (file && require(file)) || {};
}

/** @param {string} stem */
function spellings(stem) {
  return extensions.flatMap((extension) => [stem + extension, stem + extension.toUpperCase()]);
}

/**
 * Returns the files that node would try for a name.
 * @param {string} name
 */
function resolutions(name) {
  if (typescript.test(name)) return spellings(name.replace(typescript, ""));
  return [name, ...spellings(name.replace(/\.js$/, "")), ...spellings(`${name}/index`)];
}

/**
 * @param {string} folder
 * @param {string[]} names
 */
function first(folder, names) {
  const isFile = (/** @type {string} */ file) => fs.existsSync(file) && fs.statSync(file).isFile();
  return names.map((name) => path.join(folder, name)).find(isFile);
}

module.exports = { extensions, locate, startHint };
