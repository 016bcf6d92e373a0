import type { SandboxChoice } from "../sandbox/sandbox.ts";
import type { StoreState } from "../store/inspect.ts";
import { counted } from "../text/wording.ts";
import { type Finding, failed, ok, warning } from "./finding.ts";

/** `freeBytes` is null if this user cannot write there. */
export type DataDirectory = { path: string; freeBytes: number | null };

const LITTLE_SPACE = 2 ** 30;

export function judgeNode(version: string): Finding {
  const [major = 0, minor = 0] = numbersIn(version);
  return major >= 22 || (major === 20 && minor >= 20)
    ? ok(`Node ${version}.`)
    : failed(`Node ${version} is not supported.`, "Install Node 24. Node 22, and 20 from 20.20, work too.");
}

/** `output` is that of `git --version`, or null if it did not run. */
export function judgeGit(output: string | null): Finding {
  const fix = "Install git 2.34 or newer, on the PATH.";
  const version = /\d+\.\d+(?:\.\d+)?/.exec(output ?? "")?.[0];
  if (!version) return failed("git does not run.", fix);
  const [major = 0, minor = 0] = numbersIn(version);
  return major > 2 || (major === 2 && minor >= 34) ? ok(`git ${version}.`) : failed(`git ${version} is too old.`, fix);
}

export function judgeDataDirectory({ path, freeBytes }: DataDirectory): Finding {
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

export function judgeStore(engine: "SQLite" | "PostgreSQL", state: StoreState): Finding {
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

export function judgeSandbox(choice: SandboxChoice): Finding {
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

function numbersIn(version: string): number[] {
  return version.split(".").map(Number);
}
