import { Hono } from "hono";
import { env } from "hono/adapter";

type Variables = { GREETING?: string };

export const hello = new Hono();

hello.get("/:name", (c) => {
  const { GREETING = "" } = env<Variables>(c);
  return c.json({ hello: c.req.param("name"), url: c.req.url, greeting: GREETING });
});
