import nock from "nock";
import { afterEach, beforeEach, expect } from "vitest";
import { type ChatModelOptions, createChatModel } from "../../src/model/chat-model.ts";
import { type Message, type Model, ModelError } from "../../src/model/model.ts";

export const apiKey = "sk-proj-Zq81LmNw47TbXc90VdRe5f3k";
export const origin = "https://models.test";

/** Nothing leaves the process, and every reply that a test prepared must be asked for. */
export function interceptRequests() {
  beforeEach(() => nock.disableNetConnect());
  afterEach(() => {
    const pending = nock.pendingMocks();
    nock.abortPendingRequests();
    nock.cleanAll();
    expect(pending).toEqual([]);
  });
}

export type Canned = [status: number, body: nock.Body, headers?: Record<string, string>];

/** Answers with each reply in turn, and gives the list that the requests' bodies are added to. */
export function provide(...replies: Canned[]) {
  const bodies = [];
  for (const reply of replies) {
    nock(origin, { reqheaders: { authorization: `Bearer ${apiKey}` } })
      .post("/v1/chat/completions")
      .reply((_uri, body) => {
        bodies.push(body);
        return reply;
      });
  }
  return bodies;
}

export function completion(message: object, { ending = "stop", ...rest }: Record<string, unknown> = {}): Canned {
  return [200, { choices: [{ message: { role: "assistant", ...message }, finish_reason: ending }], ...rest }];
}

export function aModel(options: Partial<ChatModelOptions> = {}) {
  return createChatModel({ apiKey, baseUrl: `${origin}/v1`, model: "m1", retryDelayMs: 0, ...options });
}

export function ask(model: Model = aModel(), later: Message[] = [], signal = new AbortController().signal) {
  return model.reply({ system: "Be brief.", messages: [{ role: "user", text: "Hello" }, ...later], tools: [] }, signal);
}

export async function errorOf(pending: Promise<unknown>) {
  const error = await pending.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ModelError);
  return error as ModelError;
}
