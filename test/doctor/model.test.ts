import { afterEach, expect, test, vi } from "vitest";
import { checkModels } from "../../src/doctor/model.ts";
import { readSettingParts } from "../../src/doctor/settings.ts";
import { apiKey, interceptRequests, origin, speaking } from "../model/provider.ts";
import { told } from "./told.ts";

const waits = vi.hoisted(() => ({ begin: () => {} }));

// A wait lasts until it is aborted, and says when it has begun.
vi.mock("node:timers/promises", () => ({
  setTimeout: (_ms, _value, { signal }) =>
    new Promise((_, reject) => {
      signal.addEventListener("abort", reject);
      waits.begin();
    }),
}));

interceptRequests();
afterEach(() => {
  waits.begin = () => {};
});

const { provide, hello } = speaking("chat");

async function findings(signal = new AbortController().signal) {
  const environment = { OPENAI_API_KEY: apiKey, OPENAI_BASE_URL: `${origin}/v1`, PLANFIRST_MODEL: "m1" };
  return told(await checkModels({ settings: readSettingParts(environment, () => ""), timeoutMs: 3_600_000, signal }));
}

test("a check that is ended between tries gives the server's last failure", async () => {
  const deadline = new AbortController();
  waits.begin = () => deadline.abort(new Error("No answer came."));
  provide([429, { error: { message: "Slow down" } }, { "retry-after": "20" }]);
  expect(await findings(deadline.signal)).toMatch(/^failed: m1: .*HTTP 429: Slow down.* Fix: .*rate limit\.$/);
});

test("a model that only talks is named once, and the key is not blamed", async () => {
  provide(hello);
  expect(await findings()).toMatch(/^failed: "m1" answered without calling a tool\. Fix: Choose a model .* parser\.$/);
});
