import { expect, inject, test } from "vitest";
import { judge } from "./figure.ts";
import { webhooks } from "./rows/webhooks.ts";
import { rows } from "./rows.ts";
import { tableLine } from "./table.ts";

const verdicts = (figures) => Object.fromEntries(figures.map((figure) => [figure.what, judge(figure).met]));

test("a three-task run stays within its requests, and the app's own events cause none", async () => {
  expect(verdicts(await rows.requests(inject("planfirst")))).toEqual({
    "Writes in a three-task run": true,
    "Reads in that run": true,
    "Requests for the app's own events": true,
  });
});

test("tasks that share a file are each written once", async () => {
  expect(await rows.overlap(inject("planfirst"), { counts: [3] })).toMatchObject([{ value: 3 }]);
});

test("a timed row gives figures beside its baseline, and no acknowledged webhook is lost in a kill", async () => {
  const figures = await webhooks(inject("planfirst"), { issues: 2, warmUpMs: 0, ms: 300 });

  expect(figures[0].value).toBeGreaterThan(0);
  expect(figures[0].baseline.value).toBeGreaterThan(0);
  expect(figures.at(-1)).toMatchObject({ what: "Acknowledged, and lost in a kill", value: 0 });
});

test.each([
  [{ ratioLimit: { atMost: 1.5 } }, "≤ 1.5 × | yes |"],
  [{ ratioLimit: { atLeast: 2 } }, "≥ 2 × | **no** |"],
  [{ ratioLimit: { atMost: 2 }, limit: { atMost: 2.5 } }, "≤ 2 ×, ≤ 2.5 s | **no** |"],
  [{}, " |  |"],
])("a figure meets its target only if every bound holds: %j", (bounds, end) => {
  const figure = { what: "Time", unit: "s", value: 3, baseline: { what: "the model", value: 2 }, ...bounds };
  expect(tableLine("row", judge(figure))).toBe(`| \`row\` | Time | 3 s | 2 s (the model) | 1.5 × | ${end}`);
});
