import { expect, test, vi } from "vitest";
import { Writer } from "../../src/engine/writer.ts";
import { inReview } from "../run/facts.ts";
import { aPass, aStoreInMemory, key } from "../store/stores.ts";
import { portsFor } from "./ports.ts";

const dismissal = { kind: "dismiss", key: "dismiss", pull: 2, reviewId: 5, message: "" };

async function aWriter(perform, { refused = [], clock = { now: () => 0 } } = {}) {
  const store = await aStoreInMemory();
  const record = inReview();
  const ports = portsFor(store, { clock });
  return {
    store,
    writer: new Writer(ports, await aPass(store), { perform }, { ...record, inbox: { ...record.inbox, refused } }),
  };
}

test("a refusal that a pass gave up on just before it was cut off still reaches the rules, with no further write", async () => {
  const perform = vi.fn();
  const refused = [{ key: "dismiss", what: "dismiss an approval", reason: "Only admins.", tries: 1, retryAt: null }];
  const { store, writer } = await aWriter(perform, { refused });

  expect(await writer.apply([dismissal])).toBe(true);
  expect((await store.issues.load(key)).effectsDone).toEqual(new Map([["dismiss", "Only admins."]]));
  expect(perform).not.toHaveBeenCalled();
});

test("the lag after a write counts from its answer, however long it waited for its turn", async () => {
  const clock = { time: 0, now: () => clock.time };
  async function perform() {
    clock.time = 60_000;
    return { kind: "done", value: null };
  }
  const { writer } = await aWriter(perform, { clock });
  await writer.apply([dismissal]);
  expect(writer.known.facts["pull:2 dismissed:5"].at).toBe(60_000);
});
