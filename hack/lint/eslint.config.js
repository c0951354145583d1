"use strict";

const js = require("@eslint/js");
const globals = require("globals");

const pages = "internal/console/web/assets/*.js";

module.exports = [
  { ignores: ["**/testdata/", ".lodge/", "dist/"] },
  js.configs.recommended,
  { ignores: [pages], languageOptions: { globals: globals.node } },
  { files: ["**/*.js"], languageOptions: { sourceType: "commonjs" } },
  { files: [pages], languageOptions: { sourceType: "script", globals: globals.browser } },
];
