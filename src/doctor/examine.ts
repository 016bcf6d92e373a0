import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { printable } from "../text/printable.ts";
import { extensionChecks } from "./agent.ts";
import { appChecks, signIn } from "./app.ts";
import type { Checks, Examination } from "./examination.ts";
import type { DoctorFinding } from "./finding.ts";
import { checkSandbox, machineChecks } from "./machine.ts";
import { checkModels } from "./model.ts";
import { repositoryChecks } from "./repository.ts";
import type { SettingParts } from "./settings.ts";

/** A finding under the name of its check, fit to be shown. */
export type ReportEntry = { name: string } & DoctorFinding;

/** `command` is how the operator starts planfirst. `onFound` hears of each check's findings as soon as it is their turn. */
type Options = { command: string; repository?: string; onFound?(entries: ReportEntry[]): void };

/** Makes every check. */
export async function examine(parts: Omit<Examination, "scratch">, options: Options): Promise<ReportEntry[]> {
  const { settings } = parts;
  let created: Promise<string> | undefined;
  const scratch = (): Promise<string> => (created ??= createScratch(settings));
  // Findings quote GitHub, the model's provider and a repository's commands, none of which may drive the terminal.
  const safe = (text: string): string =>
    settings.secrets.redact(printable(text)).replaceAll("`planfirst ", `\`${options.command} `).trim();

  const entries: ReportEntry[] = [];
  for (const [name, findings] of Object.entries(startChecks({ ...parts, scratch }, options.repository))) {
    const found = (await findings).map((finding): ReportEntry => {
      const message = safe(finding.message);
      return "fix" in finding ? { name, ...finding, message, fix: safe(finding.fix) } : { name, ...finding, message };
    });
    options.onFound?.(found);
    entries.push(...found);
  }
  const directory = await created?.catch(() => undefined);
  if (directory) await rm(directory, { recursive: true, force: true, maxRetries: 3 });
  return entries;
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
    ...extensionChecks(examination, sandbox),
    ...(owner && repo && repositoryChecks(examination, { owner, repo }, signedIn, sandbox)),
  };
}

/** In the data directory where there is one, so that the sandbox is tried on the disk that the server will use. */
function createScratch({ store }: SettingParts): Promise<string> {
  const inTmp = (): Promise<string> => mkdtemp(join(tmpdir(), "planfirst-doctor-"));
  return store.kind === "valid" ? mkdtemp(resolve(store.settings.PLANFIRST_DATA_DIR, "doctor-")).catch(inTmp) : inTmp();
}
