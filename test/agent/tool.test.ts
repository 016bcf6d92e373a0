import { expect, test } from "vitest";
import { z } from "zod";
import { defineTool } from "../../src/agent/tool.ts";

const echo = defineTool({
  name: "echo",
  description: "Repeat the arguments.",
  input: z.object({
    count: z.int().describe("How many."),
    items: z.array(z.object({ note: z.string().optional() })).default([]),
  }),
  run: async (input) => JSON.stringify(input),
});

test("the schema requires only what has no default, and has nothing that a server might refuse", () => {
  expect(echo.parameters).toEqual({
    type: "object",
    required: ["count"],
    properties: {
      count: { type: "integer", description: "How many." },
      items: { type: "array", default: [], items: { type: "object", properties: { note: { type: "string" } } } },
    },
  });
});

test("unknown arguments are ignored", async () => {
  expect(await echo.call({ count: 1, why: "because" })).toBe('{"count":1,"items":[]}');
});

test("null stands for an argument left out, at any depth", async () => {
  expect(await echo.call({ count: 1, items: null })).toBe('{"count":1,"items":[]}');
  expect(await echo.call({ count: 1, items: [{ note: null }] })).toBe('{"count":1,"items":[{}]}');
});

test("every wrong argument is named", async () => {
  expect(await echo.call({ items: [{ note: 1 }] })).toMatch(/did not run.*- count: .*- items\.0\.note: .*again/s);
});
