import { join } from "node:path";
import Database from "libsql";
import { call } from "../../../test/scripted-model/replies.ts";
import { asOperator } from "../../../test/web/site/operator.ts";
import { type Figure, median } from "../figure.ts";
import { planOf, solves, submits } from "../project.ts";
import { implement, inWorld, plan } from "../scene.ts";

const RUNS = 10_000;
const STEPS = 2_000;
const STEPS_PER_JOB = 40;
const LOADS = 31;

/** One real run. Its rows are then copied in the database, since 10,000 real runs would take hours. */
export function pages(main: string) {
  const implementer = (conversation) =>
    conversation.step < 9 ? call("search", { pattern: `e{1,${conversation.step + 1}}` }) : solves(conversation);

  return inWorld({ main, model: { planner: submits(planOf(1)), implementer } }, async (world): Promise<Figure[]> => {
    await implement(world, (await plan(world)).pull);
    await world.settled();
    const get = await asOperator(world);
    const database = new Database(join(world.settings.PLANFIRST_DATA_DIR, "planfirst.db"));
    database.exec("PRAGMA busy_timeout = 5000");
    const one = (sql: string) => database.prepare(sql).all()[0];

    async function load(path: string) {
      const times = [];
      while (times.length < 2 * LOADS) {
        const began = performance.now();
        const response = await get(world.url + path);
        if (!(await response.text()).includes("Add a banner")) throw new Error(`${path} answered ${response.status}.`);
        times.push(performance.now() - began);
      }
      return median(times.slice(LOADS));
    }
    function copy(table: string, where: string, count: number, changes: Record<string, string>) {
      const columns = database
        .prepare(`SELECT name FROM pragma_table_info('${table}')`)
        .all()
        .map(({ name }) => name);
      database.exec(`WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${count})
        INSERT INTO ${table} SELECT ${columns.map((name) => changes[name] ?? name)} FROM ${table}, numbers WHERE ${where}`);
    }
    const copyRun = (count: number, from: number) =>
      copy("overviews", "issue = 1", count, {
        issue_key: `'0#' || (n + ${from})`,
        issue: `n + ${from}`,
        urgency: "n % 4",
        started_at: "started_at - n * 60000",
      });

    const task = one(
      "SELECT id, (SELECT count(*) FROM starts s WHERE s.position <= starts.position) AS number FROM starts WHERE kind = 'change'",
    );
    const run = `/runs/${world.github.repo}/1/1`;
    const paths = ["/runs", run, `${run}/jobs/${task.number}`];
    const loadAll = async () => [await load(paths[0]), await load(paths[1]), await load(paths[2])];
    copyRun(9, 1);
    const small = await loadAll();

    copyRun(RUNS - 10, 10);
    // A step is a reply and its result. They are all in one transcript, and the run has as many jobs as they would fill.
    copy("transcripts", `start_id = '${task.id}' AND position IN (2, 4)`, STEPS, {
      position: "100 + 3 * n + position - 2",
    });
    copy("starts", `id = '${task.id}'`, STEPS / STEPS_PER_JOB, { position: "NULL", id: "'copy ' || n" });
    const large = await loadAll();
    database.close();

    return [
      ["A list of 10,000 runs", "10 runs"],
      ["The page of a run with 2,000 steps", "10 steps"],
      ["The page of those steps", "10 steps"],
    ].map(([what, baseline], index) => ({
      what,
      unit: "ms",
      value: large[index],
      baseline: { what: baseline, value: small[index] },
      ratioLimit: { atMost: 3 },
    }));
  });
}
