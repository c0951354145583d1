const express = require("express");

const app = express();
const port = process.env.PORT || 3000;

app.use(express.static("public"));

app.get("/hello/:name", (req, res) => {
  res.json({
    hello: req.params.name,
    url: `${req.protocol}://${req.host}${req.originalUrl}`,
    greeting: process.env.GREETING ?? "",
  });
});

app.post("/echo", express.raw({ type: () => true, limit: "10mb" }), (req, res) => {
  res.type("application/octet-stream").send(req.body);
});

app.listen(port, (error) => {
  if (error) throw error;
  console.log(`Listening on port ${port}`);
});
