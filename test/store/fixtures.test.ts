import { readdirSync, readFileSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { parsePlan } from "../../src/plan/parse-plan.ts";
import { view } from "../../src/render/view.ts";
import { formats } from "../../src/store/formats.ts";
import { openSqlite, sqliteDialect } from "../../src/store/sqlite.ts";
import { openStore } from "../../src/store/store.ts";
import { assessed, inReview } from "../run/facts.ts";
import { readSavedWorld } from "./fixtures/saved-world.ts";

// A failure here means that an upgrade would misread a user's runs, or do their work again. Add a migration, or an
// upgrade in src/store/formats.ts.

const fixtures = join(import.meta.dirname, "fixtures");
const versions = readdirSync(fixtures).flatMap((name) => /^(.+)\.db\.gz$/.exec(name)?.[1] ?? []);
const conclusions = { in_review: "action_required", blocked: "action_required", done: "success" };

function snapshotOf({ pull, draft, base, commits, files, plan }) {
  const { snapshot } = inReview();
  return {
    ...snapshot,
    defaultBranch: { name: "main", head: base },
    pull: { ...snapshot.pull, number: pull, draft },
    branch: {
      ...snapshot.branch,
      head: commits.at(-1).sha,
      commits: commits.map(({ sha, parent }) => ({ sha, parents: [parent] })),
      changedPaths: Object.keys(files),
      mergeBase: base,
      plan: { ...parsePlan(plan.text), blob: files[plan.path], text: plan.text },
    },
  };
}

test.each(versions)(
  "the runs in a database of version %s stand where they stood, with no work due",
  async (version) => {
    const directory = await mkdtemp(join(tmpdir(), "planfirst-fixture-"));
    onTestFinished(() => rm(directory, { recursive: true }));
    const file = join(directory, "planfirst.db");
    await writeFile(file, gunzipSync(readFileSync(join(fixtures, `${version}.db.gz`))));
    const store = await openStore(sqliteDialect(openSqlite(file)));
    onTestFinished(store.close);

    const runs = JSON.parse(readFileSync(join(fixtures, `${version}.json`), "utf8"));
    expect((await store.issues.inProgress()).sort()).toEqual(runs.map(({ key }) => key).sort());
    for (const shown of runs) {
      await store.issues.markDue(shown.key);
      const pass = (await store.issues.begin(shown.key)).held;
      const record = await store.issues.load(shown.key);
      await pass.save(record);

      const situation = assessed({ ...record, snapshot: snapshotOf(shown) });
      const whole = view(situation).checks.find(({ name }) => name === "planfirst");
      expect([situation.stage.phase, situation.jobs, whole.state]).toEqual([shown.phase, [], conclusions[shown.phase]]);
    }
  },
);

test("every JSON value that 0.1.0 stored, at any stage of a run, can be read", async () => {
  const directory = await mkdtemp(join(tmpdir(), "planfirst-fixture-"));
  onTestFinished(() => rm(directory, { recursive: true }));
  const file = join(directory, "planfirst.db");
  await writeFile(file, (await readSavedWorld(join(fixtures, "0.1.0-stages.v8.br"))).database);
  const database = openSqlite(file);
  onTestFinished(() => void database.close());

  const query = "SELECT t.name || '.' || c.name FROM sqlite_master t, pragma_table_info(t.name) c";
  const columns = database.prepare(query).raw().all().flat();
  const formatsThen = Object.values(formats).filter(({ column }) => columns.includes(column));
  expect(formatsThen).toHaveLength(10);
  for (const format of formatsThen) {
    const [table, column] = format.column.split(".");
    const rows = database.prepare(`SELECT rowid, ${column} FROM ${table} WHERE ${column} IS NOT NULL`).raw().all();
    expect(rows, format.column).not.toEqual([]);
    for (const [row, text] of rows) expect(() => format.read(text, row)).not.toThrow();
  }
});
