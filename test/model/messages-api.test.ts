import { expect, test } from "vitest";
import { anAgent, aProbe, finish, finished, inTurn, probe } from "../agent/harness.ts";
import { asEvents } from "../scripted-model/messages.ts";
import { fail } from "../scripted-model/replies.ts";

// The scripted server refuses thinking whose signature does not fit what came before it, as Anthropic's does.

const onAnthropic = (script, settings = {}) => anAgent(script, { settings: { api: "anthropic", ...settings } });
const error = (type: string, message: string) => ({ type: "error", error: { type, message } });
const thinkingIn = ({ body }) => body.match(/"type":"thinking"/g)?.length ?? 0;

test("thinking goes back with each step, and what is read from the cache or written to it is counted as billed", async () => {
  const { run, requests, spent } = await onAnthropic(inTurn([probe("a"), probe("b")], probe("c"), finish));
  expect(await run(aProbe().tools, { assignment: "word ".repeat(800) })).toEqual(finished);

  expect(requests.map(thinkingIn)).toEqual([0, 1, 2]);
  expect(requests[1].results).toEqual(["Saw a", "Saw b"]);
  const [first, second] = spent;
  expect(first).toMatchObject({ cached: 0, discount: Math.round(first.input * -0.25) });
  expect(second).toMatchObject({ cached: first.input, discount: expect.closeTo(first.input * 0.9, -2) });
});

test("after a compaction the old thinking is dropped, and the new is kept", async () => {
  const tooLong = fail(400, error("invalid_request_error", "prompt is too long: 210000 tokens > 200000 maximum"));
  const { run, requests } = await onAnthropic(({ step, text }) => {
    if (step === 3 && !text.includes("were cleared")) return tooLong;
    return step < 5 ? probe(step) : finish;
  });
  expect(await run(aProbe((word) => word.repeat(1_000)).tools)).toEqual(finished);
  expect(requests.map(thinkingIn)).toEqual([0, 1, 2, 3, 0, 1, 2]);
});

test.each([
  ["high", { thinking: { type: "adaptive" }, output_config: { effort: "high" } }],
  ["minimal", { thinking: { type: "adaptive" }, output_config: { effort: "low" } }],
  ["none", {}],
])("the effort %s is sent as %j", async (reasoningEffort, sent) => {
  const { run, requests } = await onAnthropic(() => finish, { reasoningEffort });
  await run();
  const { thinking, output_config } = JSON.parse(requests[0].body);
  expect({ thinking, output_config }).toEqual(sent);
});

test("a model without adaptive thinking is asked without it", async () => {
  const refusal = fail(400, error("invalid_request_error", "adaptive thinking is not supported on this model"));
  const { run } = await onAnthropic(({ body }) => (body.includes("adaptive") ? refusal : finish));
  expect(await run()).toEqual(finished);
});

test.each([
  ["a 529", fail(529, error("overloaded_error", "Overloaded")), "unreachable"],
  ["an error in the stream", fail(200, asEvents([error("overloaded_error", "Overloaded")])), "unreachable"],
  ["a stream that just ends", fail(200, asEvents([{ type: "ping" }])), "unreachable"],
  ["a 429", fail(429, error("rate_limit_error", "Slow down")), "rate-limited"],
  ["an empty account", fail(400, error("invalid_request_error", "Your credit balance is too low.")), "no-money"],
  ["a 404", fail(404, error("not_found_error", "model: scripted")), "unknown-model"],
])("%s is understood", async (_, reply, kind) => {
  const { run } = await onAnthropic(() => reply);
  await expect(run()).rejects.toMatchObject({ kind });
});
