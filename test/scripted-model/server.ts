import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { chatCompletions } from "./chat-completions.ts";
import { type Conversation, toConversation } from "./conversation.ts";
import { messages } from "./messages.ts";
import { type Reply, toSaid } from "./replies.ts";
import { responses } from "./responses.ts";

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

const apis = new Map([
  ["/v1/chat/completions", chatCompletions],
  ["/v1/responses", responses],
  ["/v1/messages", messages],
]);

/** A server of Chat Completions, Responses and Anthropic's Messages on loopback, whose model is `script`. */
export async function startScriptedModel(script: Script): Promise<ScriptedModel> {
  const apiKey = `sk-${randomBytes(20).toString("hex")}`;
  const requests: Conversation[] = [];
  const refusals: string[] = [];

  function refuse(status: number, message: string, code: string | null = null): Answer {
    refusals.push(message);
    return { status, body: { error: { message, type: "invalid_request_error", param: null, code } } };
  }

  async function answer({ method, url, headers }: IncomingMessage, body: string): Promise<Answer> {
    const api = apis.get(url);
    if (method !== "POST" || !api) return refuse(404, `Invalid URL (${method} ${url})`);
    if (headers.authorization !== `Bearer ${apiKey}`) return refuse(401, "Incorrect API key.", "invalid_api_key");
    const checked = api.check(body);
    if ("problem" in checked) return refuse(400, checked.problem);

    const conversation = toConversation(checked.request, body);
    requests.push(conversation);
    try {
      const reply = await script(conversation);
      if (!reply) throw new Error(`The script has no reply for step ${conversation.step}.`);
      if (!Array.isArray(reply) && reply.kind === "fail") return reply;
      return { status: 200, body: api.write(toSaid(reply, conversation.step), conversation, requests) };
    } catch (error) {
      return refuse(400, error instanceof Error ? error.message : String(error));
    }
  }

  const server = createServer(async (request, response) => {
    const sent = await readText(request).catch(() => null);
    const clientLeft = sent === null;
    if (clientLeft) return;
    const { status, body } = await answer(request, sent);
    const text = String(body).startsWith("event: ") ? "text/event-stream" : "text/plain";
    response.writeHead(status, { "content-type": typeof body === "string" ? text : "application/json" });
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
