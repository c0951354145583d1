module.exports = async () => ({ status: 200, body: "version 2\n" });
