import fc from "fast-check";
import { expect, test } from "vitest";
import { judgeReading, nothingKnown, withChanges } from "../../src/run/known.ts";

const LAG = 10_000;
const subject = "branch:b head";
const showing = (value: string) => ({ places: ["branch:b"], values: new Map([[subject, value]]) });

/** Reads as `decide` does, each time that it is told to, until it believes. `read` gives the value at a time. */
function believed(known, read: (now: number) => string) {
  for (let now = 0, doubts = {}; ; ) {
    const value = read(now);
    const judged = judgeReading({ ...known, doubts }, showing(value), { now, lagMs: LAG });
    if (judged.kind === "believed") return { value, at: now };
    doubts = judged.doubts;
    now += judged.readAgainInMs;
  }
}

const knowing = (...changes) =>
  withChanges(
    nothingKnown,
    changes.map((change) => ({ subject, ...change })),
    0,
  );

test("a read that agrees with what the app wrote is believed at once", () => {
  expect(believed(knowing({ to: "new" }), () => "new")).toEqual({ value: "new", at: 0 });
});

test("a read that lags by less than the limit is never believed", () => {
  const property = (lag: number) =>
    believed(knowing({ to: "new" }), (now) => (now < lag ? "old" : "new")).value === "new";
  fc.assert(fc.property(fc.nat(LAG - 1), property), { seed: 1 });
});

test("a change that no webhook told of is believed once it has outlasted any lag", () => {
  expect(believed(knowing({ to: "new" }), () => "forced")).toEqual({ value: "forced", at: LAG });
});

test("a change that a webhook told of is believed at once", () => {
  expect(believed(knowing({ to: "new" }, { from: "new", to: "forced" }), () => "forced").at).toBe(0);
});

test("after webhooks that came out of order, no read is believed until any lag is over", () => {
  const reversed = knowing({ to: "a" }, { from: "b", to: "c" }, { from: "a", to: "b" });
  expect(believed(reversed, (now) => (now < 2_000 ? "b" : "c"))).toEqual({ value: "c", at: LAG });
});

test("after a lost webhook, a stream of further changes does not keep the app in doubt", () => {
  let known = knowing({ to: "a" }, { from: "lost", to: "0" });
  const kinds = [0, 1, 2].map((push) => {
    const now = push * 8_000;
    if (push > 0) known = withChanges(known, [{ subject, from: `${push - 1}`, to: `${push}` }], now);
    const { kind, doubts } = judgeReading(known, showing(`${push}`), { now, lagMs: LAG });
    known = { ...known, doubts };
    return kind;
  });
  expect(kinds).toEqual(["doubted", "doubted", "believed"]);
});
