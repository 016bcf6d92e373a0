import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { z } from "zod";
import { whole } from "../config/variables.ts";
import { appChecks, signIn } from "../doctor/app.ts";
import type { Checks } from "../doctor/check.ts";
import { checkSandbox, machineChecks } from "../doctor/machine.ts";
import { checkModels } from "../doctor/model.ts";
import { entryOf, entryText, isHealthy, type ReportLine, reportJson, summaryText } from "../doctor/report.ts";
import { repositoryChecks } from "../doctor/repository.ts";
import { type Examination, readSettingParts, type SettingParts } from "../doctor/settings.ts";
import { readText } from "../web/setup/env-file.ts";
import { readAppManifest } from "./app-manifest.ts";
import { ENV_FILE, loadEnvFile } from "./env-file.ts";
import { stopSignal } from "./stop-signal.ts";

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
  let scratch: Promise<string> | undefined;
  const examination = {
    settings,
    manifest: readAppManifest(),
    envFile: ENV_FILE,
    signal,
    timeoutMs: data.timeout * 1000,
    scratch: () => (scratch ??= createScratch(settings)),
  };

  const entries: ReportLine[] = [];
  for (const [name, findings] of Object.entries(startChecks(examination, data.repo))) {
    const found = (await findings).map((finding) => entryOf(name, finding, settings.secrets));
    if (!options.json && !signal.aborted) console.log(found.map(entryText).join("\n"));
    entries.push(...found);
  }
  await scratch?.then(
    (directory) => rm(directory, { recursive: true, force: true, maxRetries: 3 }),
    () => {},
  );
  if (signal.aborted) return INTERRUPTED;
  console.log(options.json ? reportJson(entries) : `\n${summaryText(entries)}`);
  return isHealthy(entries) ? 0 : 1;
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
