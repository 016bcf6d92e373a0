import { existsSync } from "node:fs";
import { access, constants, stat, statfs } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { execa } from "execa";
import type { Finding } from "../../doctor/finding.ts";
import { judgeDataDirectory, judgeGit, judgeNode, judgeSandbox, judgeStore } from "../../doctor/machine.ts";
import { judgeSettings, skippedFor } from "../../doctor/settings.ts";
import { chooseSandbox } from "../../sandbox/choose-sandbox.ts";
import type { SandboxChoice } from "../../sandbox/sandbox.ts";
import { inspectPostgres, inspectSqlite } from "../../store/inspect.ts";
import { databaseFileIn } from "../database-file.ts";
import { ENV_FILE } from "../env-file.ts";
import { attempt, type Checks, check, type Examination, failing, type Outcome } from "./examination.ts";

/** The canary has a limit of its own. This one leaves time for a container engine to start. */
const SANDBOX_TIMEOUT_MS = 5 * 60_000;

export function machineChecks(examination: Examination): Checks {
  return {
    node: Promise.resolve([judgeNode(process.versions.node)]),
    git: check(examination, checkGit, failing("Check the git that is first on the PATH, or raise --timeout.")),
    settings: Promise.resolve(judgeSettings(examination.settings)),
    store: check(examination, () => checkStore(examination), failing("Check PLANFIRST_DATA_DIR and DATABASE_URL.")),
  };
}

async function checkGit(cancelSignal: AbortSignal): Promise<Finding> {
  const { failed, stdout } = await execa("git", ["--version"], { cancelSignal, reject: false });
  return judgeGit(failed ? null : stdout);
}

/** The directory's lock is left alone: a server that started while doctor held it would give up. */
async function checkStore({ settings: { store } }: Examination): Promise<Finding[]> {
  if (store.kind === "invalid") return [skippedFor(store.problems)];
  const { PLANFIRST_DATA_DIR: dataDir, DATABASE_URL: url } = store.settings;
  const path = resolve(dataDir);
  const directory = judgeDataDirectory({ path, freeBytes: await writableBytes(path).catch(() => null) });
  if (url) return [directory, judgeStore("PostgreSQL", await inspectPostgres(url))];
  if (directory.status === "failed") return [directory];

  const file = databaseFileIn(path);
  const state = existsSync(file) ? inspectSqlite(file, existsSync(`${file}-wal`)) : ({ kind: "empty" } as const);
  return [directory, judgeStore("SQLite", state)];
}

/** The free space in a directory, or in the one in which it would be created. */
async function writableBytes(path: string): Promise<number | null> {
  if (!existsSync(path)) return writableBytes(dirname(path));
  if (!(await stat(path)).isDirectory()) return null;
  const file = databaseFileIn(path);
  await Promise.all([path, ...(existsSync(file) ? [file] : [])].map((each) => access(each, constants.W_OK)));
  const { bavail, bsize } = await statfs(path);
  return bavail * bsize;
}

/** An interruption waits for it, since the canary would go on writing to a directory that was removed under it. */
export async function checkSandbox({ settings, scratch }: Examination): Promise<Outcome<SandboxChoice>> {
  const { sandbox, store, privateKeyPath } = settings;
  if (sandbox.kind === "invalid") return { findings: [skippedFor(sandbox.problems)] };
  const dataDir = store.kind === "valid" ? store.settings.PLANFIRST_DATA_DIR : null;
  const secretPaths = [dataDir, ENV_FILE, privateKeyPath].filter((path) => path !== null);
  return attempt(
    { signal: new AbortController().signal, timeoutMs: SANDBOX_TIMEOUT_MS },
    async () => {
      const directory = join(await scratch(), "workspaces");
      const choice = await chooseSandbox({ ...sandbox.settings, directory, secretPaths });
      return { findings: [judgeSandbox(choice)], value: choice };
    },
    failing("Check PLANFIRST_SANDBOX, and that the data directory can be written to."),
  );
}
