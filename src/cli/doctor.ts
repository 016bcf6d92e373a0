import { z } from "zod";
import { whole } from "../config/variables.ts";
import { examine, type ReportEntry } from "../doctor/examine.ts";
import { readSettingParts, type SettingParts } from "../doctor/settings.ts";
import { counted } from "../text/wording.ts";
import { readText } from "../web/setup/env-file.ts";
import { readAppManifest } from "./app-manifest.ts";
import { commandName } from "./command-name.ts";
import { ENV_FILE, loadEnvFile } from "./env-file.ts";
import { stopSignal } from "./stop-signal.ts";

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
  const signal = stopSignal();
  const onFound = (found: ReportEntry[]): void => {
    if (!options.json && !signal.aborted) console.log(found.map(entryText).join("\n"));
  };
  const entries = await examine(
    {
      settings: loadSettings(),
      manifest: readAppManifest(),
      envFile: ENV_FILE,
      signal,
      timeoutMs: data.timeout * 1000,
    },
    { command: commandName(), repository: data.repo, onFound },
  );
  if (signal.aborted) return INTERRUPTED;
  const ok = entries.every(({ status }) => status !== "failed");
  console.log(options.json ? JSON.stringify({ ok, checks: entries }, null, 2) : `\n${summaryText(entries)}`);
  return ok ? 0 : 1;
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
