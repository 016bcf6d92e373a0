import { once } from "node:events";
import { createServer } from "node:net";
import { text as readText } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { createRelay } from "../../src/acp/relay.ts";
import { countTokens, judgeRequest } from "../../src/acp/routes.ts";
import { toEndpoint } from "../../src/model/connection.ts";
import { Secrets } from "../../src/text/secrets.ts";
import { serveOnLoopback } from "../world/loopback.ts";
import { gate, until } from "../world/until.ts";

const judge = (path: string, body: object = {}, method = "POST") =>
  judgeRequest(method, path, JSON.stringify({ model: "m", ...body }));
const sse = (...events: object[]) => events.map((event) => `data: ${JSON.stringify(event)}\r\n\r\n`).join("");
const gemini = "/v1beta/models/g:streamGenerateContent";

test.each([
  ["/v1/files", {}],
  ["/v1/messages/batches", {}],
  ["/v1/responses/resp_1/cancel", {}],
  ["/v1beta/models/../files:generateContent", {}],
  ["/v1/responses", { model: undefined }],
  ["/v1/responses", { background: true }],
  [
    "/v1/responses",
    { input: [{ type: "additional_tools", tools: [{ type: "namespace", tools: [{ type: "mcp" }] }] }] },
  ],
  ["/v1/messages", { tools: [{ type: "web_fetch_20250910" }] }],
  ["/v1/messages", { mcp_servers: [{}] }],
  ["/v1/chat/completions", { web_search_options: {} }],
  [gemini, { tools: [{ functionDeclarations: [] }, { urlContext: {} }] }],
  [gemini, { tools: { googleSearch: {} } }],
])("%s with %j is refused", (path, body) => expect(judge(path, body).kind).toBe("refused"));

test("only POST is passed on, and a stream of Chat Completions is made to report its tokens", () => {
  expect(judge("/v1/responses", {}, "DELETE").kind).toBe("refused");
  const { body } = judge("/v1/chat/completions", { stream: true, stream_options: { include_usage: false } });
  expect(JSON.parse(body).stream_options).toEqual({ include_usage: true });
});

test.each([
  [
    "/v1/messages",
    sse(
      { message: { usage: { input_tokens: 60, cache_read_input_tokens: 40, output_tokens: 1 } } },
      { delta: { text: '"usage": {"output_tokens": 1}' } },
      { usage: { output_tokens: 7, input_tokens: null } },
    ),
  ],
  [
    "/v1/responses",
    sse(
      { response: { usage: null } },
      { response: { usage: { input_tokens: 100, input_tokens_details: { cached_tokens: 40 }, output_tokens: 7 } } },
    ),
  ],
  [
    "/v1/chat/completions",
    JSON.stringify({
      usage: { prompt_tokens: 100, prompt_tokens_details: { cached_tokens: 40 }, completion_tokens: 7 },
    }),
  ],
  [
    gemini,
    JSON.stringify([
      { usageMetadata: { promptTokenCount: 100, cachedContentTokenCount: 40 } },
      { usageMetadata: { candidatesTokenCount: 4, thoughtsTokenCount: 3 } },
    ]),
  ],
])("the tokens of a reply to %s are counted", (path, reply) => {
  expect(countTokens(judge(path), reply)).toEqual({ input: 100, cached: 40, output: 7, cacheWrites: 0 });
});

test("a reply without counts is not free", () => {
  expect(countTokens(judge("/v1/responses"), "x".repeat(400))).toMatchObject({ input: 4, output: 100 });
});

const KEY = "sk-real-0123456789abcdefwxyz";

async function aRelayTo(answer) {
  const [seen, spent] = [[], []];
  const provider = await serveOnLoopback(async (request, response) => {
    seen.push({ url: request.url, headers: request.headers, body: await readText(request) });
    answer(response);
  });
  const endpoint = toEndpoint(KEY, `${provider}/v1`);
  const hooks = {
    beforeCall: async () => {},
    spend: async (usage) => void spent.push(usage),
    fail: expect.unreachable,
  };
  const relay = createRelay({ endpoint, secrets: new Secrets(["a-committed-secret"]), hasOwnKey: true }, hooks);
  const door = createServer(relay.accept).listen(0, "127.0.0.1");
  await once(door, "listening");
  const url = `http://127.0.0.1:${door.address().port}`;
  onTestFinished(async () => {
    await relay.close();
    door.close();
  });
  const post = (path: string, body = {}, headers = {}) =>
    fetch(url + path, {
      method: "POST",
      headers: { "x-api-key": relay.token, ...headers },
      body: JSON.stringify({ model: "claude-opus-5-5", ...body }),
    });
  return { relay, post, seen, spent };
}

test("the provider gets the real key, and none of the agent's own choices of account or of the server's secrets", async () => {
  const { post, seen } = await aRelayTo((response) => response.end("{}"));
  const headers = { "anthropic-version": "1", "openai-organization": "other", cookie: "c" };
  await (await post("/v1/messages?beta=true&key=mine", { system: "a-committed-secret" }, headers)).text();

  const [{ url, headers: sent, body }] = seen;
  expect([url, sent["x-api-key"], sent["anthropic-version"]]).toEqual(["/v1/messages?beta=true", KEY, "1"]);
  expect([sent["openai-organization"], sent.cookie, JSON.parse(body).system]).toEqual([
    undefined,
    undefined,
    "[hidden]",
  ]);
});

test("a refusal that quotes the key reaches the agent without it, and names the agent's own setting", async () => {
  const { post, relay } = await aRelayTo((response) => response.writeHead(401).end("Incorrect key sk-real***wxyz"));
  expect(await (await post("/v1/messages")).text()).toBe("Incorrect key [hidden]");
  expect(relay.failures.get("claude-opus-5-5").fix).toContain("PLANFIRST_AGENT_API_KEY");
});

test("a redirect is not followed", async () => {
  const { post, seen } = await aRelayTo((response) => response.writeHead(307, { location: "/elsewhere" }).end());
  expect([(await post("/v1/messages")).status, seen.length]).toEqual([502, 1]);
});

test("an agent that hangs up before the counts come still pays", async () => {
  const held = gate();
  const { post, spent } = await aRelayTo(async (response) => {
    response.write(sse({ delta: "The answer" }));
    await held.pass();
    response.end(sse({ usage: { input_tokens: 1_000_000, output_tokens: 10 } }));
  });
  await (await post("/v1/messages")).body.cancel();
  held.open();
  await until("it is counted", () => spent.length > 0);
  expect(spent).toMatchObject([{ input: 1_000_000, output: 10, dollars: expect.any(Number) }]);
});

test.each([{ type: "error", error: { message: "Overloaded" } }, { response: { error: { message: "Overloaded" } } }])(
  "%j inside a 200 is an outage",
  async (event) => {
    const { post, relay } = await aRelayTo((response) => response.end(sse({ response: { error: null } }, event)));
    await (await post("/v1/messages")).text();
    expect(relay.failures.get("claude-opus-5-5").kind).toBe("unreachable");
  },
);

test("only a later call's success clears a failure, and a call that is cut off is not free", async () => {
  const responses = [];
  const { post, relay, spent } = await aRelayTo((response) => responses.push(response));
  const start = async (count = responses.length) => {
    const ended = post("/v1/messages").then((reply) => reply.text(), String);
    await until("it arrives", () => responses.length > count);
    return (status: number) => responses[count].writeHead(status).end("{}") && ended;
  };
  const [earlier, failing] = [await start(), await start()];
  await failing(500);
  await earlier(200);
  expect(relay.failures.get("claude-opus-5-5").kind).toBe("unreachable");
  await (await start())(200);
  expect(relay.failures.get("claude-opus-5-5")).toBeNull();

  await start();
  await relay.close();
  expect(spent).toHaveLength(3);
});
