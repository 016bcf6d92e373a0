import nock from "nock";
import { afterEach, beforeEach, expect } from "vitest";
import type { ModelSettings } from "../../src/config/model-settings.ts";
import { createModels } from "../../src/model/create-models.ts";
import { type Message, type Model, ModelError } from "../../src/model/model.ts";

export const apiKey = "sk-proj-Zq81LmNw47TbXc90VdRe5f3k";
export const origin = "https://models.test";
export const apis = ["chat", "responses"] as const;

type Api = (typeof apis)[number];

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

export const refusal = (status: number, message: string, rest = {}): Canned => [
  status,
  { error: { message, ...rest } },
];

export function completion(message: object, { ending = "stop", ...rest }: Record<string, unknown> = {}): Canned {
  return [200, { choices: [{ message: { role: "assistant", ...message }, finish_reason: ending }], ...rest }];
}

export function response(output: object[], rest: object = {}): Canned {
  return [200, { status: "completed", error: null, output, ...rest }];
}

export function said(text: string, rest: object = {}) {
  return { type: "message", role: "assistant", content: [{ type: "output_text", text }], ...rest };
}

type SentCall = { id?: string; name?: string; args?: unknown };
type Saying = { text?: string; calls?: SentCall[]; cutOff?: boolean; inputTokens?: number };

const forms: Record<Api, (saying: Saying) => Canned> = {
  chat: ({ text = null, calls = [], cutOff, inputTokens }) =>
    completion(
      {
        content: text,
        tool_calls: calls.map(({ id, name = "look", args = "{}" }) => ({ id, function: { name, arguments: args } })),
      },
      { ending: cutOff ? "length" : "stop", usage: { prompt_tokens: inputTokens } },
    ),
  responses: ({ text, calls = [], cutOff, inputTokens }) =>
    response(
      [
        ...(text ? [said(text)] : []),
        ...calls.map(({ id, name = "look", args = "{}" }) => ({
          type: "function_call",
          call_id: id,
          name,
          arguments: args,
        })),
      ],
      { status: cutOff ? "incomplete" : "completed", usage: { input_tokens: inputTokens } },
    ),
};

export function settingsWith(settings: Partial<ModelSettings>): ModelSettings {
  return { apiKey, baseUrl: `${origin}/v1`, model: "m1", planner: "m1", implementer: "m1", ...settings };
}

/** A canned server of one API, and a model that talks to it. */
export function speaking(api: Api) {
  const path = api === "chat" ? "/v1/chat/completions" : "/v1/responses";

  function aModel(settings: Partial<ModelSettings> = {}, warn = (_message: string) => {}) {
    return createModels(settingsWith({ api, ...settings }), warn, { retryDelayMs: 0 }).planner;
  }

  function ask(model: Model = aModel(), later: Message[] = [], signal = new AbortController().signal) {
    return model.reply(
      { system: "Be brief.", messages: [{ role: "user", text: "Hello" }, ...later], tools: [] },
      signal,
    );
  }

  /** Answers with each reply in turn, and gives the list that the requests' bodies are added to. */
  function provide(...replies: Canned[]) {
    const bodies = [];
    for (const reply of replies) {
      nock(origin, { reqheaders: { authorization: `Bearer ${apiKey}` } })
        .post(path)
        .reply((_uri, body) => {
          bodies.push(body);
          return reply;
        });
    }
    return bodies;
  }

  const saying = forms[api];
  const hello = saying({ text: "Hello" });

  /** Gets a reply, answers it, and gives the body of the request that follows as `next`. */
  async function roundTrip(canned: Canned, earlier: Message[] = []) {
    const bodies = provide(canned, hello);
    const { reply } = await ask(aModel(), earlier);
    const results = reply.calls.map(({ id }): Message => ({ role: "tool", callId: id, text: "Seen" }));
    const history: Message[] = [...earlier, reply, ...results, { role: "user", text: "Go on" }];
    await ask(aModel(), history);
    return { reply, history, next: bodies[1] };
  }

  return { path, aModel, ask, provide, saying, hello, roundTrip };
}

export async function errorOf(pending: Promise<unknown>) {
  const error = await pending.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ModelError);
  return error as ModelError;
}
