import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { execa } from "execa";
import { beforeEach, describe, expect, inject, onTestFinished, test, vi } from "vitest";
import { runs } from "../../src/cli/runs.ts";
import { openSqlite, sqliteDialect } from "../../src/store/sqlite.ts";
import { openStore } from "../../src/store/store.ts";
import { aPlanInReview } from "../journeys/journey.ts";
import { oneTaskPlan, solutions } from "../journeys/sample.ts";
import { inReview } from "../run/facts.ts";
import { call, say } from "../scripted-model/replies.ts";
import { aPass, issue, order } from "../store/stores.ts";
import { writesFiles, writesPlan } from "../world/script.ts";
import { freePort } from "../world/server.ts";

vi.mock("../../src/cli/env-file.ts");

describe("on a store", () => {
  let file: string;

  beforeEach(async () => {
    const directory = await mkdtemp(join(tmpdir(), "planfirst-runs-"));
    file = join(directory, "planfirst.db");
    vi.stubEnv("PLANFIRST_DATA_DIR", directory);
    vi.stubEnv("DATABASE_URL", "");
    return async () => {
      vi.unstubAllEnvs();
      vi.restoreAllMocks();
      await rm(directory, { recursive: true });
    };
  });

  async function ask(run?: string, options = {}) {
    const printed = { out: "", error: "" };
    vi.spyOn(console, "log").mockImplementation((text) => Object.assign(printed, { out: text }));
    vi.spyOn(console, "error").mockImplementation((text) => Object.assign(printed, { error: text }));
    return { status: await runs(run, options), ...printed };
  }

  const failure = (status: number, words: string) => ({ status, out: "", error: expect.stringContaining(words) });

  async function aStore() {
    const store = await openStore(sqliteDialect(openSqlite(file)));
    onTestFinished(store.close);
    return store;
  }

  /** One run with two jobs, of which the first has a transcript. `text` is wherever outside text can be. */
  async function aRun(text = "Text") {
    const store = await aStore();
    const { inbox, run } = inReview();
    const { request } = run.intent;
    const intent = {
      ...run.intent,
      request: { ...request, issue: { ...request.issue, title: text }, command: { commentId: 1, constraints: text } },
    };
    await (await aPass(store)).save({ ref: issue, inbox, run: { ...run, intent } });
    for (const job of ["a", "b"]) await store.history.begin(job, order(job), "Plan");
    await store.history.transcribe("a", 0, [{ kind: "call", tool: text, text }]);
    await store.history.end("a", text);
  }

  test("without a database it says where it looked, and creates none", async () => {
    expect(await ask()).toEqual(failure(1, `${file}. There is none.`));
    expect(existsSync(file)).toBe(false);
  });

  test("a file that is no database is named", async () => {
    await writeFile(file, "Not a database. ".repeat(100));
    expect(await ask()).toEqual(failure(1, "not a database"));
  });

  test("a PostgreSQL that is away is named, without its password", async () => {
    vi.stubEnv("DATABASE_URL", `postgres://planfirst:a-long-password@127.0.0.1:${await freePort()}/planfirst`);
    const answer = await ask();
    expect(answer).toEqual(failure(1, "at DATABASE_URL. PostgreSQL is not available"));
    expect(answer.error).not.toContain("a-long-password");
  });

  test("an empty store has no runs", async () => {
    await aStore();
    expect([(await ask()).out, (await ask(undefined, { json: true })).out]).toEqual(["There are no runs yet.", "[]"]);
  });

  test("a database of an older schema is left to the server to migrate, and then shows its runs", async () => {
    const fixture = join(import.meta.dirname, "../store/fixtures/0.1.0-first-schema");
    await writeFile(file, gunzipSync(await readFile(`${fixture}.db.gz`)));
    await ask();
    expect(await ask()).toEqual(failure(1, "An older version"));

    await aStore();
    const listed = JSON.parse((await ask(undefined, { json: true })).out).toSorted((a, b) => a.pull - b.pull);
    const known = JSON.parse(await readFile(`${fixture}.json`, "utf8"));
    expect(listed).toMatchObject(known.map(({ phase, pull }) => ({ state: phase, pull })));
  });

  test("a newer version's database is refused", async () => {
    await aStore();
    const database = openSqlite(file);
    database.exec("INSERT INTO kysely_migration VALUES ('999-later', '2999-01-01T00:00:00.000Z')");
    database.close();
    expect(await ask()).toEqual(failure(1, "A newer version"));
  });

  test("a run that cannot be read is named, and the others are listed", async () => {
    await aRun();
    const database = openSqlite(file);
    database.exec("INSERT INTO runs SELECT issue_key, 2, repository_id, NULL, 0, '{}', NULL FROM runs");
    database.close();
    const problem = "Cannot read runs.intent in row 1#1/2: the field request is missing or invalid.";
    const { status, out, error } = await ask(undefined, { json: true });
    expect([status, JSON.parse(out).map(({ run }) => run), error]).toEqual([0, [1], problem]);
    expect(await ask("o/r#1/2")).toEqual(failure(1, problem));
  });

  test("it does not wait for a server that is writing", async () => {
    await aRun();
    const writer = openSqlite(file);
    onTestFinished(() => void writer.close());
    writer.exec("BEGIN IMMEDIATE; DELETE FROM starts");
    const { jobs } = JSON.parse((await ask("1", { json: true })).out);
    expect(jobs.map(({ outcome }) => outcome)).toEqual(["Text", "cut off"]);
  });

  test.each([
    ["o/r#9", undefined, 1, "There is no run o/r#9"],
    ["\u001b[2J", undefined, 2, '"\\u001b[2J" does not name a run'],
    [undefined, "1", 2, "Name the run first"],
    ["1", "3", 1, "has no job 3"],
    ["1", "2", 1, "There is no transcript"],
  ])("the run %j with the transcript %j exits %i", async (run, transcript, status, words) => {
    await aRun();
    expect(await ask(run, { transcript })).toEqual(failure(status, words));
  });

  test("no stored character can steer the terminal or forge a line, and JSON loses none", async () => {
    const text = "a\u001b]0;title\u0007\u009b2J\r\u202e\0\u007f\n--- forged";
    await aRun(text);
    for (const [run, transcript] of [[], ["1"], ["1", true]]) {
      const [plain, json] = [await ask(run, { transcript }), await ask(run, { transcript, json: true })];
      expect(plain.out).toContain("a\\u001b]0;title");
      expect(plain.out + json.out).not.toMatch(/(?!\n)[\p{Cc}\p{Cf}]|^--- forged/mu);
      expect(JSON.stringify(JSON.parse(json.out))).toContain(JSON.stringify(text));
    }
  });
});

test("beside a running server, it shows a run's history, and its transcripts without secrets", async () => {
  const explore = call("explore", { question: "Which key?" });
  const world = await aPlanInReview({
    model: {
      planner: writesPlan(oneTaskPlan),
      implementer: ({ step }) => (step === 0 ? explore : writesFiles(solutions.T1)),
      helper: () => say(`It is ${world.model.apiKey}.`),
    },
  });
  const { maintainer, pull } = world;
  expect((await maintainer.pull(pull)).body).toMatch(/[\d,]+ tokens: [\d,]+ in \([\d,]+ cached\)/);
  await maintainer.approve(pull);
  await world.settled();
  expect((await maintainer.pull(pull)).body).toMatch(
    /\| Plan \| [1-9].*\n\| T1 \| [1-9].*\n\| Review \| [1-9].*\n\| Summary \| [1-9]/,
  );

  const cwd = world.settings.PLANFIRST_DATA_DIR;
  const planfirst = async (...args: string[]) => {
    const options = { cwd, env: { PLANFIRST_DATA_DIR: cwd }, extendEnv: false };
    return (await execa(process.execPath, [inject("planfirst"), "runs", ...args], options)).stdout;
  };
  const [, id] = /^(\S+) +done +#2 +[1-9][\d,]+ +20.* Add a banner$/m.exec(await planfirst());
  const history = await planfirst(id);
  expect(history).toMatch(/maintainer started the run with the label\n +maintainer approved the plan\n/);
  const [, job] = /^(\d+) +T1 +20\S+ \S+ +[\d.]+s +[1-9][\d,]+ +[\d,]+ +changed 2 files$/m.exec(history);
  const transcript = await planfirst(id, "--transcript", job);
  expect(transcript).toMatch(
    /--- user\n.*Current task: T1.*--- helper 1: reply\n +It is \[hidden\]\..*--- call finish_task/s,
  );
  expect(JSON.stringify(await world.stored("SELECT * FROM transcripts"))).not.toContain(world.model.apiKey);
});
