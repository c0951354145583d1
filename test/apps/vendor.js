// vendor.js APP: lets npm install APP with no registry, from tarballs that it puts into APP/vendor.
// vendor.js alone only fetches those of every example, into bin/npm, where they are kept.
"use strict";

const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const root = path.join(__dirname, "..", "..");
const store = path.join(root, "bin", "npm");

/** @typedef {{name?: string, version: string, resolved?: string, os?: string[], cpu?: string[]}} Locked */

/**
 * Returns an app's lock, which now names tarballs in vendor/, and those tarballs.
 * @param {string} app
 */
function fetchTarballs(app) {
  /** @type {{packages: Record<string, Locked>}} */
  const lock = JSON.parse(fs.readFileSync(path.join(app, "package-lock.json"), "utf8"));
  /** @type {Map<string, string>} */
  const specs = new Map();
  for (const [place, locked] of Object.entries(lock.packages)) {
    const forThisMachine = (locked.os?.includes(process.platform) ?? true) && (locked.cpu?.includes(process.arch) ?? true);
    if (!place.startsWith("node_modules/") || !forThisMachine) continue;
    const name = locked.name ?? place.replace(/^.*node_modules\//, "");
    const file = `${name.replace("@", "").replace("/", "-")}-${locked.version}.tgz`;
    specs.set(file, `${name}@${locked.version}`);
    locked.resolved = `file:vendor/${file}`;
  }

  const missing = [...specs].filter(([file]) => !fs.existsSync(path.join(store, file)));
  if (missing.length > 0) {
    fs.mkdirSync(store, { recursive: true });
    // Another test may be reading the store.
    const cwd = fs.mkdtempSync(path.join(store, "new-"));
    execFileSync("npm", ["pack", "--prefer-offline", "--loglevel=error", ...missing.map(([, spec]) => spec)], { cwd });
    for (const [file] of missing) fs.renameSync(path.join(cwd, file), path.join(store, file));
    fs.rmdirSync(cwd);
  }
  return { lock, files: [...specs.keys()] };
}

const app = process.argv[2];
if (app) {
  const { lock, files } = fetchTarballs(app);
  for (const file of files) fs.cpSync(path.join(store, file), path.join(app, "vendor", file));
  fs.writeFileSync(path.join(app, "package-lock.json"), JSON.stringify(lock));
  fs.appendFileSync(path.join(app, ".npmrc"), "\noffline=true\n");
} else {
  for (const name of fs.readdirSync(path.join(root, "examples"))) {
    const example = path.join(root, "examples", name);
    if (fs.existsSync(path.join(example, "package-lock.json"))) fetchTarballs(example);
  }
}
