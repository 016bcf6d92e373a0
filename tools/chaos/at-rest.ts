import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "libsql";
import { Violation } from "../../test/simulation/violation.ts";
import { query } from "../../test/world/postgres.ts";
import { until } from "../../test/world/until.ts";
import { type Arena, SWEEP_SECONDS } from "./arena.ts";

/** Once the faults have stopped: the app comes to rest, replaying and sweeping move nothing, and no workspace is left. */
export async function settleAndReplay(arena: Arena) {
  const restless = [new Violation("limits", "The app never comes to rest.")];
  if (!(await comesToRest(arena))) return restless;
  const [writes, calls] = [arena.writes().length, arena.model.requests.length];
  await arena.github.redeliverAll();
  await sleep(SWEEP_SECONDS * 1_200);
  if (!(await comesToRest(arena))) return restless;

  const caused = [
    ...arena
      .writes()
      .slice(writes)
      .map(({ method, path, body }) => `${method} ${path} ${JSON.stringify(body)?.slice(0, 200)}`),
    ...arena.model.requests.slice(calls).map(() => "a model call"),
  ];
  const kept = await Promise.all(arena.dataDirs.map((dataDir) => readdir(join(dataDir, "workspaces"))));
  return [
    ...caused.map((what) => new Violation("replay", `It caused ${what}`)),
    ...kept
      .flat()
      .filter((name) => name.startsWith("workspace-"))
      .map((name) => new Violation("limits", `${name} is still on the disk.`)),
  ];
}

const DUE = ["deliveries WHERE handled = 0", "jobs"].map((rows) => `SELECT issue_key AS key FROM ${rows}`);

/**
 * The store is asked only when to look, never what is true. Sweeps keep waking the issues, so each need only have been
 * seen idle once since the last write.
 */
async function comesToRest(arena: Arena) {
  let busy: string[];
  let writes: number;
  const isAtRest = async () => {
    await sleep(200);
    const rows = await stored(arena, [...DUE, "SELECT key FROM issues WHERE settled = 0"].join(" UNION "));
    const wrote = writes !== arena.writes().length;
    writes = arena.writes().length;
    busy = rows.map(({ key }) => key).filter((key) => wrote || busy.includes(key));
    return !wrote && busy.length === 0;
  };
  return until("the app is at rest", isAtRest, 240_000).catch((error) =>
    error.message.startsWith("Gave up") ? false : Promise.reject(error),
  );
}

async function stored({ databaseUrl, dataDirs }: Arena, sql: string) {
  if (databaseUrl) return query(databaseUrl, sql);
  const db = new Database(join(dataDirs[0], "planfirst.db"), { readonly: true });
  try {
    return db.prepare(sql).all();
  } finally {
    db.close();
  }
}
