import { Hono } from "hono";
import { hello } from "./hello";

const app = new Hono();

app.get("/", (c) => c.text("Hello from Hono\n"));
app.post("/echo", async (c) => c.body(await c.req.arrayBuffer(), 200, { "Content-Type": "application/octet-stream" }));
app.route("/hello", hello);

export default app;
