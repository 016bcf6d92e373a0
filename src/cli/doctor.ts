import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { z } from "zod";
import { whole } from "../config/variables.ts";
import { appChecks, signIn } from "../doctor/app.ts";
import type { Checks, Examination } from "../doctor/examination.ts";
import type { DoctorFinding } from "../doctor/finding.ts";
import { checkSandbox, machineChecks } from "../doctor/machine.ts";
import { checkModels } from "../doctor/model.ts";
import { repositoryChecks } from "../doctor/repository.ts";
import { readSettingParts, type SettingParts } from "../doctor/settings.ts";
import { printable } from "../text/printable.ts";
import type { Secrets } from "../text/secrets.ts";
import { counted } from "../text/wording.ts";
import { readText } from "../web/setup/env-file.ts";
import { readAppManifest } from "./app-manifest.ts";
import { ENV_FILE, loadEnvFile } from "./env-file.ts";
import { stopSignal } from "./stop-signal.ts";

/** A finding under the name of its check, fit to be printed. */
type ReportEntry = { name: string } & DoctorFinding;

const STATUS_WIDTH = 9;
const NAME_WIDTH = 15;
const INTERRUPTED = 130;

const optionsSchema = z.object({
  repo: z
    .string()
    .regex(/^[\w-]+\/(?!\.\.?$)[\w.-]+$/, "must be owner/name, such as example-org/shop.")
    .optional(),
  timeout: whole("a whole number of seconds, from 1 to 3600", 3600),
});

/** Prints what it finds. Returns the exit status: 0 if nothing failed, 1 if something did, 2 on a wrong call. */
export async function doctor(options: { repo?: string; timeout: string; json?: boolean }): Promise<number> {
  const { data, error } = optionsSchema.safeParse(options);
  if (!data) {
    for (const { path, message } of error.issues) console.error(`--${path.join()} ${message}`);
    return 2;
  }
  const settings = loadSettings();
  const signal = stopSignal();
  let created: Promise<string> | undefined;
  const scratch = (): Promise<string> => (created ??= createScratch(settings));
  const timeoutMs = data.timeout * 1000;
  const examination = { settings, manifest: readAppManifest(), envFile: ENV_FILE, signal, timeoutMs, scratch };

  const entries: ReportEntry[] = [];
  for (const [name, findings] of Object.entries(startChecks(examination, data.repo))) {
    const found = (await findings).map((finding) => entryOf(name, finding, settings.secrets));
    if (!options.json && !signal.aborted) console.log(found.map(entryText).join("\n"));
    entries.push(...found);
  }
  const directory = await created?.catch(() => undefined);
  if (directory) await rm(directory, { recursive: true, force: true, maxRetries: 3 });
  if (signal.aborted) return INTERRUPTED;
  const ok = entries.every(({ status }) => status !== "failed");
  console.log(options.json ? JSON.stringify({ ok, checks: entries }, null, 2) : `\n${summaryText(entries)}`);
  return ok ? 0 : 1;
}

function startChecks(examination: Examination, repository: string | undefined): Checks {
  const sandbox = checkSandbox(examination);
  const signedIn = signIn(examination);
  const [owner, repo] = repository?.split("/") ?? [];
  return {
    ...machineChecks(examination),
    sandbox: sandbox.then(({ findings }) => findings),
    ...appChecks(examination, signedIn),
    model: checkModels(examination),
    ...(owner && repo && repositoryChecks(examination, { owner, repo }, signedIn, sandbox)),
  };
}

function loadSettings(): SettingParts {
  const problems: string[] = [];
  try {
    loadEnvFile();
  } catch {
    problems.push(`${ENV_FILE} cannot be read. It must be a file that the user who runs planfirst may read.`);
  }
  const settings = readSettingParts(process.env, readText);
  return { ...settings, problems: [...problems, ...settings.problems] };
}

/** In the data directory where there is one, so that the sandbox is tried on the disk that the server will use. */
function createScratch({ store }: SettingParts): Promise<string> {
  const inTmp = (): Promise<string> => mkdtemp(join(tmpdir(), "planfirst-doctor-"));
  return store.kind === "valid" ? mkdtemp(resolve(store.settings.PLANFIRST_DATA_DIR, "doctor-")).catch(inTmp) : inTmp();
}

/** Findings quote GitHub, the model's provider and a repository's commands, none of which may drive the terminal. */
function entryOf(name: string, finding: DoctorFinding, secrets: Secrets): ReportEntry {
  const safe = (text: string): string => secrets.redact(printable(text)).trim();
  const message = safe(finding.message);
  return "fix" in finding ? { name, ...finding, message, fix: safe(finding.fix) } : { name, ...finding, message };
}

function entryText(entry: ReportEntry): string {
  const text = "fix" in entry ? `${entry.message}\nFix: ${entry.fix}` : entry.message;
  const indented = text.replaceAll("\n", "\n".padEnd(1 + STATUS_WIDTH + NAME_WIDTH));
  return `${entry.status.padEnd(STATUS_WIDTH)}${entry.name.padEnd(NAME_WIDTH)}${indented}`;
}

function summaryText(entries: ReportEntry[]): string {
  const count = (wanted: ReportEntry["status"]): number => entries.filter(({ status }) => status === wanted).length;
  const parts = [
    count("failed") > 0 ? counted(count("failed"), "failure") : "No failures",
    count("warning") > 0 && counted(count("warning"), "warning"),
    count("skipped") > 0 && `${counted(count("skipped"), "check")} skipped`,
  ];
  return `${parts.filter(Boolean).join(", ")}.`;
}
