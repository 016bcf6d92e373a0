import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { checkRequest } from "./check-request.ts";
import { type Conversation, toConversation } from "./conversation.ts";
import type { Reply } from "./replies.ts";

export type { Conversation };

/** Decides from the request alone, so that retries and parallel conversations work. It may wait, to hold a reply. */
export type Script = (conversation: Conversation) => Reply | Promise<Reply>;

export type ScriptedModel = {
  baseUrl: string;
  apiKey: string;
  /** Every request that reached the script, from the moment that it arrived. */
  requests: Conversation[];
  /** Why each other request was refused, and what the script threw. A scripted `fail` is not a refusal. */
  refusals: string[];
  close(): Promise<void>;
};

type Answer = { status: number; body: unknown };

/** A Chat Completions server on loopback, whose model is `script`. */
export async function startScriptedModel(script: Script): Promise<ScriptedModel> {
  const apiKey = `sk-${randomBytes(20).toString("hex")}`;
  const requests: Conversation[] = [];
  const refusals: string[] = [];

  function refuse(status: number, message: string, code: string | null = null): Answer {
    refusals.push(message);
    return { status, body: { error: { message, type: "invalid_request_error", param: null, code } } };
  }

  async function answer({ method, url, headers }: IncomingMessage, body: string): Promise<Answer> {
    if (method !== "POST" || url !== "/v1/chat/completions") return refuse(404, `Invalid URL (${method} ${url})`);
    if (headers.authorization !== `Bearer ${apiKey}`) return refuse(401, "Incorrect API key.", "invalid_api_key");
    const checked = checkRequest(body);
    if ("problem" in checked) return refuse(400, checked.problem);

    const conversation = toConversation(checked.request);
    requests.push(conversation);
    try {
      const reply = await script(conversation);
      if (!reply) throw new Error(`The script has no reply for step ${conversation.step}.`);
      return toAnswer(reply, checked.request.model, conversation);
    } catch (error) {
      return refuse(400, error instanceof Error ? error.message : String(error));
    }
  }

  const server = createServer(async (request, response) => {
    const sent = await readText(request).catch(() => null);
    const clientLeft = sent === null;
    if (clientLeft) return;
    const { status, body } = await answer(request, sent);
    response.writeHead(status, { "content-type": typeof body === "string" ? "text/plain" : "application/json" });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    apiKey,
    requests,
    refusals,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function toAnswer(reply: Reply, model: string, conversation: Conversation): Answer {
  if (!Array.isArray(reply) && reply.kind === "fail") return reply;
  const parts = [reply].flat();
  const calls = parts
    .filter((part) => part.kind === "call")
    .map(({ name, args }, index) => ({
      id: `call_${conversation.step}_${index}`,
      type: "function",
      function: { name, arguments: typeof args === "string" ? args : JSON.stringify(args) },
    }));
  const message = {
    role: "assistant",
    content: parts.find((part) => part.kind === "say")?.text ?? null,
    refusal: null,
    ...(calls.length > 0 && { tool_calls: calls }),
  };
  const input = Math.ceil(conversation.text.length / 4);
  const output = Math.ceil(JSON.stringify(message).length / 4);
  return {
    status: 200,
    body: {
      id: `chatcmpl-${randomBytes(8).toString("hex")}`,
      object: "chat.completion",
      created: Math.floor(Date.now() / 1000),
      model,
      choices: [{ index: 0, message, logprobs: null, finish_reason: calls.length > 0 ? "tool_calls" : "stop" }],
      usage: { prompt_tokens: input, completion_tokens: output, total_tokens: input + output },
    },
  };
}
