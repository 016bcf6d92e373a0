import { stat } from "node:fs/promises";
import { serverVariables } from "../config/server-settings.ts";
import { readVariables } from "../config/variables.ts";
import { forTerminal, printList, printRun, printTranscripts } from "../render/runs/print.ts";
import { findRun, type JobTranscript, reportJob, reportRun, summariseRun } from "../render/runs/report.ts";
import type { RunHistory } from "../run/run.ts";
import { readEach } from "../store/errors.ts";
import { RunReader } from "../store/run-reader.ts";
import { databaseFileIn } from "../store/store.ts";
import { Secrets } from "../text/secrets.ts";
import { loadEnvFile } from "./env-file.ts";

type Options = { transcript?: string | true; json?: boolean };

/** What to print: `data` with --json, or else `text`. */
type Printout = { kind: "shown"; data: unknown; text: string } | { kind: "missing" | "malformed"; problem: string };

const missing = (problem: string): Printout => ({ kind: "missing", problem });

const storeVariables = serverVariables.pick({ PLANFIRST_DATA_DIR: true, DATABASE_URL: true });

/** Returns the exit status: 1 if the store, the run or the transcript cannot be had, 2 on a wrong call. */
export async function runs(run: string | undefined, options: Options): Promise<number> {
  const printout = await fromStore((reader) => lookUp(reader, run, options.transcript));
  if (printout.kind === "shown") {
    console.log(forTerminal(options.json ? JSON.stringify(printout.data, null, 2) : printout.text));
    return 0;
  }
  console.error(forTerminal(printout.problem));
  return printout.kind === "missing" ? 1 : 2;
}

async function fromStore(ask: (reader: RunReader) => Promise<Printout>): Promise<Printout> {
  loadEnvFile();
  const read = readVariables(storeVariables, process.env);
  if (read.kind === "invalid") return missing(read.problems.join("\n"));
  const { PLANFIRST_DATA_DIR: dataDir, DATABASE_URL: url } = read.settings;
  const file = databaseFileIn(dataDir);
  const unreadable = (why: string): Printout =>
    missing(`Cannot read the database at ${url ? "DATABASE_URL" : file}. ${new Secrets([url ?? ""]).redact(why)}`);

  try {
    const reader = await openReader(url, file);
    try {
      const problem = await reader.problem();
      return problem ? unreadable(problem) : await ask(reader);
    } finally {
      await reader.close();
    }
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const elsewhere =
      "There is none. Run this where the server runs, or set PLANFIRST_DATA_DIR or DATABASE_URL as it has them.";
    return unreadable(code === "ENOENT" ? elsewhere : message);
  }
}

async function openReader(url: string | undefined, file: string): Promise<RunReader> {
  if (url) return new RunReader((await import("../store/postgres.ts")).postgresDialect(url));
  // Opening would create it.
  await stat(file);
  const { openSqlite, sqliteDialect } = await import("../store/sqlite.ts");
  return new RunReader(sqliteDialect(openSqlite(file)));
}

async function lookUp(reader: RunReader, run: string | undefined, job: Options["transcript"]): Promise<Printout> {
  if (run === undefined) {
    const problem = "Name the run first, as in: planfirst runs owner/repo#12/1 --transcript 1";
    return job === undefined ? list(reader) : { kind: "malformed", problem };
  }
  const found = findRun(await reader.names(warn), run);
  if (found.kind !== "found") return found;
  const history = await reader.history(found.name);
  if (job !== undefined) return transcripts(reader, history, job);
  const report = reportRun(history);
  return { kind: "shown", data: report, text: printRun(report) };
}

async function list(reader: RunReader): Promise<Printout> {
  const all = (await readEach(await reader.names(warn), (name) => reader.history(name), warn)).map(summariseRun);
  all.sort((a, b) => b.startedAt.localeCompare(a.startedAt) || b.run - a.run);
  return { kind: "shown", data: all, text: printList(all) };
}

function warn({ message }: Error): void {
  console.error(forTerminal(message));
}

async function transcripts(reader: RunReader, history: RunHistory, job: string | true): Promise<Printout> {
  const starts = history.starts.filter(({ key }, index) => job === true || job === String(index + 1) || job === key);
  if (job !== true && starts.length === 0) {
    return missing(`The run has no job ${job}. Without --transcript, this command lists its jobs.`);
  }
  const jobs: JobTranscript[] = [];
  for (const start of starts) {
    const transcript = await reader.transcript(start.id);
    if (transcript.length > 0) jobs.push({ ...reportJob(history, start), transcript });
  }
  return jobs.length > 0
    ? { kind: "shown", data: jobs, text: printTranscripts(jobs) }
    : missing("There is no transcript. Only jobs that call a model have one, for 30 days.");
}
