module.exports = (/** @type {string} */ title) => title.toLowerCase().match(/[a-z0-9]+/g)?.join("-") ?? "";
