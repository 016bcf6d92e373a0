import { expect, test } from "vitest";
import { reportProgress } from "../../src/engine/progress.ts";
import { terminalLine } from "../../src/render/terminal.ts";
import { openSqlite, sqliteDialect } from "../../src/store/sqlite.ts";
import { openStore } from "../../src/store/store.ts";
import { aPass, key, order, sawNothing } from "../store/stores.ts";
import { portsFor } from "./ports.ts";

test("progress waits for room, and is reported again only once it has changed", async () => {
  let [now, hasRoom] = [0, false];
  const clock = { now: () => now };
  const store = await openStore(sqliteDialect(openSqlite(":memory:")), clock);
  const ports = portsFor(store, { clock, openForge: async () => ({ hasRoom: async () => hasRoom }) });
  await (await aPass(store)).setJobs([order("job")], sawNothing);
  await store.jobs.start("job");
  await store.history.begin("start", order("job"), "T1");
  await store.history.transcribe("start", 0, [{ kind: "call", tool: "run", text: "command: npm test" }]);
  const doing = async () => terminalLine((await store.progress.jobs())[0].reported.doing);

  now = 30_000;
  expect(await reportProgress(ports)).toEqual([]);
  hasRoom = true;
  expect([await reportProgress(ports), await doing()]).toEqual([[key], "running `npm test`"]);
  now = 90_000;
  expect(await reportProgress(ports)).toEqual([]);
  await store.history.transcribe("start", 1, [{ kind: "result", tool: "run", text: "Exit code 0." }]);
  expect([await reportProgress(ports), await doing()]).toEqual([[key], "thinking, after running `npm test`"]);
});
