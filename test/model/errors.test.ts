import { inspect } from "node:util";
import nock from "nock";
import { describe, expect, test } from "vitest";
import { apiKey, apis, type Canned, errorOf, interceptRequests, origin, refusal, speaking } from "./provider.ts";

interceptRequests();

describe.each(apis)("on %s", (api) => {
  const { path, aModel, ask, provide, hello } = speaking(api);

  describe("a failure that waiting cannot cure is reported after one request", () => {
    test.each<[string, Canned, string, string]>([
      ["a wrong key", refusal(401, "Bad key", { code: "invalid_api_key" }), "wrong-key", "OPENAI_API_KEY"],
      ["a wrong key as a 400", [400, [{ error: { message: "API key not valid." } }]], "wrong-key", "OPENAI_API_KEY"],
      [
        "a 429 for insufficient_quota",
        refusal(429, "Exceeded", { type: "insufficient_quota" }),
        "no-money",
        "Add credit",
      ],
      ["no credit", refusal(429, "Empty", { code: "credit_balance_exhausted" }), "no-money", "Add credit"],
      ["a spending limit", refusal(429, "Over", { code: "project_spend_limit_exceeded" }), "no-money", "limit"],
      ["an OpenRouter key's limit", refusal(403, "Key limit exceeded"), "no-money", "limit"],
      ["a 402", refusal(402, "Pay"), "no-money", "Add credit"],
      ["a 402 inside a 200", refusal(200, "Pay", { code: 402 }), "no-money", "Add credit"],
      ["an unknown model", refusal(403, "No access", { code: "model_not_found" }), "unknown-model", '"m1"'],
      ["an unknown Azure deployment", refusal(404, "None", { code: "DeploymentNotFound" }), "unknown-model", '"m1"'],
      ["an unknown model as a 400", refusal(400, "Model Not Exist"), "unknown-model", "PLANFIRST_MODEL"],
      ["a wrong path", [404, "<html>Not found</html>"], "unknown-model", "OPENAI_BASE_URL"],
      ["a model for Responses only", refusal(404, "Only supported in v1/responses"), "no-tools", "API=responses"],
      ["an overflow by code", refusal(400, "Long", { code: "context_length_exceeded" }), "overflow", "too long"],
      [
        "a request above the rate limit",
        refusal(429, "Request too large for m1"),
        "overflow",
        "Raise the account's rate limit",
      ],
      [
        "the same as a 413",
        refusal(413, "Too large on tokens per minute"),
        "overflow",
        "Raise the account's rate limit",
      ],
      ["a body above a proxy's limit", [413, ""], "overflow", "too long"],
      [
        "an error in an array, as Gemini sends it",
        [400, [{ error: { message: "Odd field", code: 400 } }]],
        "refused",
        "Odd field",
      ],
      ["an error as a string", [400, { error: "Odd field" }], "refused", "Odd field"],
      ["an error of no known shape", [422, { detail: "Odd field" }], "refused", "Odd field"],
      ["an error in plain text", [403, "Not in your region"], "forbidden", "Not in your region"],
      ["input that moderation flagged", refusal(403, "Flagged by moderation"), "refused", "Flagged"],
      ["vLLM without a tool parser", [400, { message: "Set --tool-call-parser" }], "no-tools", "--tool-call-parser"],
      ["llama.cpp without tools", refusal(500, "tools param requires --jinja flag"), "no-tools", "--jinja"],
      [
        "an OpenRouter model without tools",
        refusal(404, "No endpoints support tool use"),
        "no-tools",
        "PLANFIRST_MODEL",
      ],
    ])("%s", async (_name, reply, kind, words) => {
      provide(reply);
      expect(await errorOf(ask())).toMatchObject({ kind, message: expect.stringContaining(words) });
    });

    test.each([
      "Your input exceeds the context window",
      "Input tokens exceed the configured limit",
      "The maximum context length is 8192",
      "prompt is too long: 210000 tokens",
      "The input token count exceeds the maximum",
      "the request exceeds the available context size",
    ])("an overflow in words: %s", async (words) => {
      provide(refusal(400, words));
      expect((await errorOf(ask())).kind).toBe("overflow");
    });
  });

  describe("a failure that may pass is retried", () => {
    test.each<[string, Canned]>([
      ["a rate limit", refusal(429, "Slow down", { code: "rate_limit_exceeded" })],
      ["a 408", [408, ""]],
      ["a 409", [409, ""]],
      ["a 503", refusal(503, "Overloaded")],
      ["an error inside a 200", refusal(200, "Upstream failed", { code: 502 })],
      ["a web page inside a 200", [200, "<html>Sign in</html>"]],
      ["a body that ends early", [200, '{"choices": [', { "content-type": "application/json" }]],
      ["no body", [204, ""]],
    ])("%s", async (_name, reply) => {
      const bodies = provide(reply, hello);
      expect((await ask()).reply.text).toBe("Hello");
      expect(bodies[1]).toEqual(bodies[0]);
    });

    test("a rate limit is reported after seven tries", async () => {
      provide(...Array(7).fill(refusal(429, "Slow down")));
      expect(await errorOf(ask())).toMatchObject({
        kind: "rate-limited",
        message: expect.stringContaining("Slow down"),
      });
    });

    test("a lost connection is reported after three, with its cause", async () => {
      nock(origin).post(path).times(3).replyWithError(new Error("read ECONNRESET"));
      const { kind, message } = await errorOf(ask());
      expect(kind).toBe("unreachable");
      expect(message).toMatch(/models\.test.*ECONNRESET.*OPENAI_BASE_URL/);
    });

    test.each([
      { "retry-after": "3600" },
      { "retry-after-ms": "3600000" },
      { "retry-after": "Fri, 01 Jan 2100 00:00:00 GMT" },
    ])("but not when the server asks for a very long wait: %o", async (headers) => {
      provide([429, "Slow down", headers]);
      expect((await errorOf(ask())).kind).toBe("rate-limited");
    });
  });

  describe("secrets stay out of errors", () => {
    test.each([
      [401, "Incorrect API key provided: sk-proj-****5f3k."],
      [400, `Header was Bearer ${apiKey}`],
      [400, "The key sk-proj-Zq...5f3k is blocked"],
      [400, "The key ending in 5f3k is blocked"],
      [400, `${"long ".repeat(76)}${apiKey}`],
    ])("a %i that quotes the key", async (status, words) => {
      provide(refusal(status, words));
      expect(inspect(await errorOf(ask()))).not.toMatch(/sk-proj|Zq81|5f3k/);
    });

    test("a key that cannot be sent as a header", () => {
      expect(() => aModel({ apiKey: `${apiKey}\nmore` })).toThrow(/^OPENAI_API_KEY(?!.*Zq81)/s);
    });

    test("a token in the URL's query is sent, and never shown", async () => {
      nock(origin).post(path).query({ token: "hunter2" }).reply(400, "Bad URL ?token=hunter2");
      const { message } = await errorOf(ask(aModel({ baseUrl: `${origin}/v1?token=hunter2` })));
      expect(message).toContain("Bad URL");
      expect(message).not.toContain("hunter2");
    });

    test.each(["https://me:hunter2@models.test/v1", "me:hunter2@models.test", "//hunter2"])(
      "the base URL %s is refused without being quoted",
      (baseUrl) => {
        expect(() => aModel({ baseUrl })).toThrow(/^OPENAI_BASE_URL(?!.*hunter2)/);
      },
    );

    test("a one-letter key does not garble the server's words", async () => {
      nock(origin).post(path).reply(400, "Unexpected text");
      expect((await errorOf(ask(aModel({ apiKey: "x" })))).message).toContain("Unexpected text");
    });
  });

  test("a long error is shortened to one line", async () => {
    provide([400, "trace\n".repeat(5000)]);
    expect((await errorOf(ask())).message).toMatch(/^.{400,500}$/);
    provide([400, "é".repeat(5000)]);
    expect((await errorOf(ask())).message).toContain(`(${"HTTP 400: ".padEnd(400, "é")}…)`);
  });
});
