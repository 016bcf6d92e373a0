import { subscribe, unsubscribe } from "node:diagnostics_channel";
import type { ServerResponse } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { createModels, type RetryOptions } from "../../src/model/create-models.ts";
import type { Message, ModelRequest } from "../../src/model/model.ts";
import { extendsBody } from "../scripted-model/conversation.ts";
import { modelOf } from "../scripted-model/model-of.ts";
import { call, say } from "../scripted-model/replies.ts";
import { startScriptedModel } from "../scripted-model/server.ts";
import { serveOnLoopback } from "../world/loopback.ts";

// Real sockets, without nock, which replaces the very fetch that is under test here.

const request: ModelRequest = { system: "Rules", messages: [{ role: "user", text: "Go" }], tools: [] };
const never = new AbortController().signal;
const beginBody = (response: ServerResponse, then?: () => void) =>
  response.writeHead(200, { "content-length": 100 }).write('{"id":', then);

describe.each(["chat", "responses"] as const)("on %s", (api) => {
  async function modelAt(respond: (response: ServerResponse) => void, options: RetryOptions = {}) {
    const url = await serveOnLoopback((incoming, response) => incoming.resume().on("end", () => respond(response)));
    const baseUrl = `${url}/v1`;
    const settings = { apiKey: "key", baseUrl, api, model: "m", planner: "m", implementer: "m" };
    return createModels(settings, () => {}, { retryDelayMs: 0, ...options }).planner;
  }

  test("neither 300 s without headers nor a body silent for 300 s ends a request", async () => {
    const server = await startScriptedModel(() => say("Hi"));
    const limits = [];
    const record = ({ request }) => limits.push([request.headersTimeout, request.bodyTimeout]);
    subscribe("undici:request:create", record);
    onTestFinished(async () => {
      unsubscribe("undici:request:create", record);
      await server.close();
    });
    await modelOf(server, { api }).reply(request, never);
    expect(limits).toEqual([[0, 0]]);
  });

  test.each([
    ["headers that never come", () => {}],
    ["a slow body", beginBody],
  ])("the deadline covers %s", async (_name, respond) => {
    const model = await modelAt(respond, { replyTimeoutMs: 30 });
    await expect(model.reply(request, never)).rejects.toThrow("timed out");
  });

  test.each([
    ["a slow body", beginBody],
    ["the wait for Retry-After: 120", (response, then) => response.writeHead(429, { "retry-after": 120 }).end(then)],
  ])("an abort ends %s, with its own reason", async (_name, respond) => {
    const controller = new AbortController();
    const reason = new Error("stopped");
    const model = await modelAt((response) => respond(response, () => setImmediate(() => controller.abort(reason))));
    await expect(model.reply(request, controller.signal)).rejects.toBe(reason);
  });

  test("a stream of bytes that ends early is a failure, and is retried", async () => {
    let tries = 0;
    const model = await modelAt((response) => {
      tries++;
      beginBody(response, () => response.destroy());
    });
    await expect(model.reply(request, never)).rejects.toMatchObject({ kind: "unreachable" });
    expect(tries).toBe(3);
  });

  test("each request extends the one before it, byte for byte", async () => {
    const replies = [
      [call("look", '{ "at" : 1 }'), call("look", "{broken")],
      say("Größe 😀"),
      call("look"),
      say("Done"),
    ];
    const server = await startScriptedModel(({ step }) => replies[step]);
    onTestFinished(server.close);
    const model = modelOf(server, { api, reasoningEffort: "low" });
    const tools = [{ name: "look", description: "Looks.", parameters: { type: "object" } }];
    const messages: Message[] = [];

    for (const _ of replies) {
      messages.push({ role: "user", text: "Go on" });
      const { reply } = await model.reply({ system: "Rules", messages, tools }, never);
      messages.push(reply, ...reply.calls.map(({ id }): Message => ({ role: "tool", callId: id, text: "Seen" })));
    }

    const bodies = server.requests.map(({ body }) => body);
    expect(bodies.slice(1).map((body, at) => extendsBody(body, bodies[at]))).toEqual([true, true, true]);
    expect(server.refusals).toEqual([]);
  });
});
