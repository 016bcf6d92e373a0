import { Kysely } from "kysely";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { UnreadableRow } from "../../src/store/errors.ts";
import { jsonFormat } from "../../src/store/formats.ts";
import { inReview } from "../run/facts.ts";
import { aPass, delivery, issue, key, onBothStores } from "./stores.ts";

describe("a column of JSON", () => {
  const first = jsonFormat(
    "notes.note",
    z.object({ by: z.string(), tags: z.record(z.string(), z.string()).optional() }),
  );
  const rename = ({ by }) => ({ author: by });
  const makeList = ({ author }) => ({ authors: [author] });
  const second = jsonFormat("notes.note", z.object({ author: z.string() }), [rename]);
  const third = jsonFormat("notes.note", z.object({ authors: z.string().array() }), [rename, makeList]);

  test("version 1 has no marker, so the first release can still read it", () => {
    expect(first.write({ by: "ada" })).toBe('{"by":"ada"}');
  });

  test("a value comes back with all its fields in their order, so its digest stays the same", () => {
    const text = '{"extra":1,"tags":{"__proto__":"a"},"by":"ada"}';
    expect(JSON.stringify(first.read(text, 1))).toBe(text);
  });

  test("a value of any earlier version gets the upgrades that it lacks, and no other", () => {
    const stored = [first.write({ by: "ada" }), second.write({ author: "ada" }), third.write({ authors: ["ada"] })];
    for (const text of stored) expect(third.read(text, 1)).toEqual({ authors: ["ada"] });
  });

  test.each([
    [
      first,
      second.write({ author: "private" }),
      "a newer version of planfirst wrote it (format 2; this one reads up to 1). Run that version.",
    ],
    [first, '{"by":"private', "it is not JSON."],
    [first, '"private"', "the value is missing or invalid."],
    [first, '{"by":["private"]}', "the field by is missing or invalid."],
    [first, '{"by":"ada","tags":{"private":1}}', "the field tags.* is missing or invalid."],
    [third, '{"by":7}', "the field authors.0 is missing or invalid."],
    [second, "null", "it cannot be upgraded from format 1."],
  ])("an error names the table, the row and the field, and never the value (%#)", (format, text, why) => {
    expect(() => format.read(text, 12)).toThrow(new UnreadableRow(`Cannot read notes.note in row 12: ${why}`));
  });
});

onBothStores((open, dialect) => {
  test("a run that cannot be read holds up no other, still gets its webhooks, and is kept", async () => {
    const store = await open();
    const { run, inbox } = inReview();
    const withPull = (pull) => ({ ...run, intent: { ...run.intent, pull } });
    await (await aPass(store)).save({ ref: issue, inbox, run: withPull(11) });
    const other = { ...issue, number: 2 };
    await store.deliveries.add(other, delivery("second"));
    await (await store.issues.begin("1#2")).held.save({ ref: other, inbox, run: withPull(12) });
    const db = new Kysely({ dialect: dialect() });
    onTestFinished(() => db.destroy());
    const damaged = JSON.stringify({ ...run.intent, branch: 7 });
    await db.updateTable("runs").set({ intent: damaged }).where("issue_key", "=", key).execute();

    const error = new UnreadableRow("Cannot read runs.intent in row 1#1/1: the field branch is missing or invalid.");
    await expect(store.issues.load(key)).rejects.toThrow(error);
    expect((await store.issues.load("1#2")).run.intent.pull).toBe(12);
    const skipped = [];
    expect(await store.issues.liveRuns(1, (each) => skipped.push(each))).toMatchObject([{ issue: other }]);
    expect(skipped).toEqual([error]);
    expect(await store.issues.issueOfPull(1, 11)).toBe(1);
    await store.tidy();
    expect(await db.selectFrom("runs").select("intent").execute()).toContainEqual({ intent: damaged });
  });
});
