import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { keepsAccessTimes } from "../../../src/sandbox/cache/footprint.ts";
import { runScript } from "../../../src/sandbox/supervise.ts";

const directory = await mkdtemp(join(tmpdir(), "planfirst-test-"));
const env = { PATH: process.env.PATH, GIT_DIR: directory };

/** Where reads do not show in the temporary directory, an install serves its own commit alone. */
export const readsShow = await keepsAccessTimes(directory, (script) =>
  runScript(script, new AbortController().signal, (argv) => ({ argv, env, cwd: directory })),
).finally(() => rm(directory, { recursive: true }));
