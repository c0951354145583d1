module.exports = async () => ({ status: 200, body: "version 1\n" });
