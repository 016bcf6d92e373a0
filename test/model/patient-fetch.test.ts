import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { expect, onTestFinished, test } from "vitest";
import { createChatModel } from "../../src/model/chat-model.ts";
import { say } from "../scripted-model/replies.ts";
import { startScriptedModel } from "../scripted-model/server.ts";

test("a model's request is free of the five-minute limits of Node's fetch", async () => {
  const server = await startScriptedModel(() => say("Hi"));
  const limits = [];
  const record = ({ request }) => limits.push([request.headersTimeout, request.bodyTimeout]);
  subscribe("undici:request:create", record);
  onTestFinished(async () => {
    unsubscribe("undici:request:create", record);
    await server.close();
  });

  const model = createChatModel({ apiKey: server.apiKey, baseUrl: server.baseUrl, model: "scripted" });
  await model.reply(
    { system: "Rules", messages: [{ role: "user", text: "Go" }], tools: [] },
    new AbortController().signal,
  );
  expect(limits).toEqual([[0, 0]]);
});
