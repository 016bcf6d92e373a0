import { existsSync } from "node:fs";
import { access, constants, stat, statfs } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { execa } from "execa";
import { chooseSandbox } from "../sandbox/choose-sandbox.ts";
import type { SandboxChoice } from "../sandbox/sandbox.ts";
import { inspectPostgres, inspectSqlite, type StoreState } from "../store/inspect.ts";
import { databaseFileIn } from "../store/store.ts";
import { counted } from "../text/wording.ts";
import { type Checks, type Examination, inTime, type Prerequisite } from "./examination.ts";
import { type DoctorFinding, failed, failing, ok, warning } from "./finding.ts";
import { judgeSettings, skippedFor } from "./settings.ts";

const LITTLE_SPACE = 2 ** 30;

/** Long enough for a container engine to start. The sandbox's test command has a limit of its own. */
const SANDBOX_TIMEOUT_MS = 5 * 60_000;

export function machineChecks(examination: Examination): Checks {
  return {
    node: Promise.resolve([judgeNode(process.versions.node)]),
    git: inTime(examination, checkGit).catch(failing("Check the git that is first on the PATH, or raise --timeout.")),
    settings: Promise.resolve(judgeSettings(examination.settings)),
    store: inTime(examination, () => checkStore(examination)).catch(
      failing("Check PLANFIRST_DATA_DIR and DATABASE_URL."),
    ),
  };
}

async function checkGit(cancelSignal: AbortSignal): Promise<DoctorFinding[]> {
  const { failed, stdout } = await execa("git", ["--version"], { cancelSignal, reject: false });
  return [judgeGit(failed ? null : stdout)];
}

/** The directory's lock is left alone: a server that started while doctor held it would give up. */
async function checkStore({ settings: { store } }: Examination): Promise<DoctorFinding[]> {
  if (store.kind === "invalid") return [skippedFor(store.problems)];
  const { PLANFIRST_DATA_DIR: dataDir, DATABASE_URL: url } = store.settings;
  const path = resolve(dataDir);
  const directory = judgeDataDirectory({ path, freeBytes: await writableBytes(path).catch(() => null) });
  if (url) return [directory, judgeStore("PostgreSQL", await inspectPostgres(url))];
  if (directory.status === "failed") return [directory];

  const file = databaseFileIn(path);
  const state: StoreState = existsSync(file) ? await inspectSqlite(file, existsSync(`${file}-wal`)) : { kind: "empty" };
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

/** It ignores an interruption, or the sandbox's test command would go on writing to a directory that is being removed. */
export async function checkSandbox({ settings, scratch, envFile }: Examination): Promise<Prerequisite<SandboxChoice>> {
  const { sandbox, store, privateKeyPath } = settings;
  if (sandbox.kind === "invalid") return { findings: [skippedFor(sandbox.problems)] };
  const dataDir = store.kind === "valid" ? store.settings.PLANFIRST_DATA_DIR : null;
  const secretPaths = [dataDir, envFile, privateKeyPath].filter((path) => path !== null);
  const explain = failing("Check PLANFIRST_SANDBOX, and that the data directory can be written to.");
  return inTime({ signal: new AbortController().signal, timeoutMs: SANDBOX_TIMEOUT_MS }, async () => {
    const directory = join(await scratch(), "workspaces");
    const choice = await chooseSandbox({ ...sandbox.settings, directory, secretPaths });
    return { findings: [judgeSandbox(choice)], value: choice };
  }).catch((error) => ({ findings: explain(error) }));
}

export function judgeNode(version: string): DoctorFinding {
  const [major = 0, minor = 0] = version.split(".").map(Number);
  return major >= 22 || (major === 20 && minor >= 20)
    ? ok(`Node ${version}.`)
    : failed(`Node ${version} is not supported.`, "Install Node 24. Node 22, and 20 from 20.20, work too.");
}

/** `output` is that of `git --version`, or null if it did not run. */
export function judgeGit(output: string | null): DoctorFinding {
  const fix = "Install git 2.34 or newer, on the PATH.";
  const version = /\d+\.\d+(?:\.\d+)?/.exec(output ?? "")?.[0];
  if (!version) return failed("git does not run.", fix);
  const [major = 0, minor = 0] = version.split(".").map(Number);
  return major > 2 || (major === 2 && minor >= 34) ? ok(`git ${version}.`) : failed(`git ${version} is too old.`, fix);
}

/** `freeBytes` is null if this user cannot write there. */
export function judgeDataDirectory({ path, freeBytes }: { path: string; freeBytes: number | null }): DoctorFinding {
  if (freeBytes === null) {
    return failed(
      `${path} is not a directory that this user can write to or create, or its database is read-only.`,
      "Give it and its files to the user who runs planfirst, or set PLANFIRST_DATA_DIR to another directory.",
    );
  }
  if (freeBytes >= LITTLE_SPACE) return ok(`${path} can be written to.`);
  return warning(
    `${path} has ${Math.floor(freeBytes / 2 ** 20)} MB free, for clones and each job's dependencies.`,
    "Free some space, or set PLANFIRST_DATA_DIR to a directory on a larger disk.",
  );
}

function judgeStore(engine: "SQLite" | "PostgreSQL", state: StoreState): DoctorFinding {
  const restore =
    engine === "SQLite"
      ? "Stop the server and restore a backup: put it in place of the .db file in PLANFIRST_DATA_DIR, and delete the -wal and -shm files beside it."
      : "Stop every server and restore a backup: load it into an empty database, and point DATABASE_URL at that.";
  switch (state.kind) {
    case "empty":
      return ok(`${engine} holds nothing yet. The first start creates the tables.`);
    case "ready":
      return state.pending === 0
        ? ok(`${engine} is up to date.`)
        : ok(`${engine} is readable. The next start applies ${counted(state.pending, "migration")}.`);
    case "newer":
      return failed("A newer version of planfirst has written the database.", `Run that version. Or: ${restore}`);
    case "read-only":
      return failed(
        "PostgreSQL does not let this user create tables.",
        "Point DATABASE_URL at the primary server, and grant its user CREATE on the schema.",
      );
    case "unusable":
      return failed(
        `The database cannot be read: ${state.cause}`,
        engine === "SQLite" ? restore : "Check that PostgreSQL is running, and each part of DATABASE_URL.",
      );
  }
}

export function judgeSandbox(choice: SandboxChoice): DoctorFinding {
  if (choice.kind === "missing") {
    return failed("There is no working sandbox, so plans are written but not implemented.", choice.reason);
  }
  return choice.sandbox.confines
    ? ok(`${choice.sandbox.name} passed the canary: a command reached no file, variable or port of the server.`)
    : warning(
        "Commands run, but unconfined: they can read the App's key.",
        "Unset PLANFIRST_SANDBOX, unless you trust every repository and everyone who writes issues there.",
      );
}
