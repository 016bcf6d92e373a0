import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { isServed, type Owners } from "../config/server-settings.ts";
import { branchPrefixOf, type SettingsFile, settingsPath } from "../config/settings.ts";
import { systemClock } from "../engine/ports.ts";
import { createClones } from "../git/clones.ts";
import type { Sha } from "../git/objects.ts";
import { type Api, type Octokit, plainOctokit } from "../github/client.ts";
import { orNotFound } from "../github/errors.ts";
import { readSettings } from "../github/repository.ts";
import { keptTokens, withToken } from "../github/tokens.ts";
import { onCleanCheckout, SetupFault, sandboxFor } from "../jobs/checkout.ts";
import type { CommandResult } from "../run/command-result.ts";
import { describeLack } from "../run/setup-report.ts";
import type { SandboxChoice } from "../sandbox/sandbox.ts";
import { installationSchema, notSignedIn, type SignedIn, suspension, unacceptedGrants } from "./app.ts";
import { judgeBaseBranch, judgePlanBranch } from "./branch-rules.ts";
import { type Checks, type Examination, inTime, type Prerequisite } from "./examination.ts";
import { type DoctorFinding, failed, failing, type MaybeFinding, ok, orOk, skipped, warning } from "./finding.ts";
import { judgeGitHubFault } from "./github-fault.ts";
import { readBaseRules, readPlanBranchRules } from "./read-rules.ts";

const OUTPUT_LINES = 15;
const OUTPUT_CHARACTERS = 2_000;

/** It has today's name, even if it was asked for by an earlier one. */
type RepositoryData = Awaited<ReturnType<Octokit["rest"]["repos"]["get"]>>["data"];

type OpenRepository = { repository: RepositoryData; head: Sha; installationId: number; api(signal: AbortSignal): Api };

export function repositoryChecks(
  examination: Examination,
  at: Api["at"],
  signingIn: Promise<Prerequisite<SignedIn>>,
  findingSandbox: Promise<Prerequisite<SandboxChoice>>,
): Checks {
  const opening = signingIn
    .then(async ({ value }): Promise<Prerequisite<OpenRepository>> => {
      if (!value) return { findings: [notSignedIn] };
      return inTime(examination, (signal) => open(examination, value, at, signal));
    })
    .catch((error): Prerequisite<OpenRepository> => ({ findings: judgeGitHubFault(error) }));
  async function inRepository(look: (opened: OpenRepository) => Promise<DoctorFinding[]>): Promise<DoctorFinding[]> {
    const { value } = await opening;
    return value ? look(value) : [skipped("This needs a repository that the App can read, with a commit.")];
  }
  const asking = (look: (opened: OpenRepository, api: Api) => Promise<DoctorFinding[]>): Promise<DoctorFinding[]> =>
    inRepository((opened) => inTime(examination, (signal) => look(opened, opened.api(signal))).catch(judgeGitHubFault));

  return {
    repository: opening.then(({ findings }) => findings),
    "settings-file": asking(async ({ head }, api) => judgeSettingsFile(await readSettings(api, head))),
    "branch-rules": asking(checkRules),
    setup: inRepository(async (opened) => checkSetup(examination, opened, (await findingSandbox).value)),
  };
}

async function open(
  { settings: { secrets, owners }, manifest }: Examination,
  { app, apiUrl, asApp }: SignedIn,
  at: Api["at"],
  signal: AbortSignal,
): Promise<Prerequisite<OpenRepository>> {
  const { apps } = asApp(signal).rest;
  const found = await orNotFound(apps.getRepoInstallation(at));
  if (!found) {
    const message = `The App is not installed on ${at.owner}/${at.repo}, or there is no such repository.`;
    return { findings: [failed(message, `Check the name, and add the repository at ${app.url}/installations/new.`)] };
  }
  const installation = installationSchema.parse(found.data);
  if (installation.suspended) return { findings: [suspension(installation, failed)] };

  // With all of the installation's permissions, because GitHub says what rules allow to the one who asks.
  const { token } = (await apps.createInstallationAccessToken({ installation_id: installation.id })).data;
  secrets.add(token);
  const minted = { token, expiresAt: Number.POSITIVE_INFINITY };
  // Not the system's clock, whose waits would let the process end.
  const tokens = keptTokens(new LRUCache({ max: 1 }), "doctor", async () => minted, {
    now: Date.now,
    sleep: (ms) => sleep(ms),
  });
  const { repos } = plainOctokit(apiUrl, token, signal).rest;
  const { data: repository } = await withToken(tokens, () => repos.get(at));
  const head = (await orNotFound(repos.getBranch({ ...at, branch: repository.default_branch })))?.data.commit.sha;
  const findings = orOk(
    [unacceptedGrants(app, manifest, installation), ...judgeRepository(repository, head, owners)],
    `The App is installed on ${repository.full_name}.`,
  );
  const api = (signal: AbortSignal): Api => ({
    octokit: plainOctokit(apiUrl, token, signal),
    at: { owner: repository.owner.login, repo: repository.name },
    app,
    readTokens: tokens,
    permissions: async () => Object.keys(installation.permissions),
    hasRoom: async () => false,
    redact: (text) => secrets.redact(text),
    clock: systemClock,
    remember: (_, read) => read(),
  });
  return head ? { findings, value: { repository, head, installationId: installation.id, api } } : { findings };
}

async function checkRules({ repository, head, installationId }: OpenRepository, api: Api): Promise<DoctorFinding[]> {
  const branch = repository.default_branch;
  const [{ settings }, base] = await Promise.all([readSettings(api, head), readBaseRules(api, branch)]);
  const plan = await readPlanBranchRules(api, branchPrefixOf(settings), base);
  return orOk(
    [
      ...judgePlanBranch(plan, `${settings.planDir}/1-example.md`),
      ...judgeBaseBranch(base, settings.requiredCheck, { appId: api.app.id, installationId }),
    ],
    `No rule that the App can see is in the way, on ${branch} or on a branch such as ${plan.branch}.`,
  );
}

/** Takes the path that every job takes, with a clone of its own. Each command has the time that a job would give it. */
async function checkSetup(
  examination: Examination,
  { repository, head, api }: OpenRepository,
  sandbox: SandboxChoice | undefined,
): Promise<DoctorFinding[]> {
  const { signal, scratch, timeoutMs, settings: own } = examination;
  try {
    const { settings, problems } = await readSettings(api(AbortSignal.timeout(timeoutMs)), head);
    if (problems.length > 0) return [skipped("This needs a valid settings file.")];
    const timeLimitMs = Math.min(own.minutes, settings.limits.minutes ?? own.minutes) * 60_000;

    const remote = { repositoryId: repository.id, url: repository.clone_url, tokens: api(signal).readTokens, signal };
    const clone = await createClones(join(await scratch(), "clones")).open(remote);
    const context = sandbox && { sandbox, clone, settings, signal, timeLimitMs };
    if (!context || !sandboxFor(context)) return [skipped("This needs a working sandbox.")];

    await clone.fetch(head);
    const { commands, tools } = await onCleanCheckout(context, head, async ({ report }) => report);
    const lacks = tools.flatMap(describeLack);
    if (lacks.length > 0)
      return lacks.map((lack) => warning(lack, "Until then, commands use the version that is there."));
    if (commands.length > 0) return [ok(`Ran on a clean checkout: ${commands.join("; ")}`)];
    return [ok("The checkout works. There is no setup to run: none is set, and none was detected.")];
  } catch (error) {
    if (error instanceof SetupFault) return [judgeFailedSetup(error.command)];
    return failing("Check that this machine can fetch from GitHub with git, and any `image`.")(error);
  }
}

export function judgeRepository(repository: RepositoryData, head: Sha | undefined, owners: Owners): MaybeFinding[] {
  const { full_name: name, html_url: url, archived, has_issues: hasIssues } = repository;
  const owner = repository.owner.login;
  return [
    !isServed(owners, owner) &&
      failed(`PLANFIRST_OWNERS does not name ${owner}, so ${name} is ignored.`, `Add ${owner} to PLANFIRST_OWNERS.`),
    archived && failed(`${name} is archived.`, `Unarchive it at ${url}/settings.`),
    !hasIssues && failed(`${name} has its issues turned off.`, `Tick Issues under Features at ${url}/settings.`),
    !head && failed(`${name} has no commit to branch from.`, "Push a first commit, such as a README."),
  ];
}

function judgeSettingsFile({ settings, problems }: SettingsFile): DoctorFinding[] {
  const fix = "Correct that line on the default branch; no run starts until then.";
  return orOk(
    problems.map(({ line, message }) => failed(`${settingsPath}:${line}: ${message}`, fix)),
    `${settingsPath} is valid or absent. The label is "${settings.label}".`,
  );
}

export function judgeFailedSetup(failure: CommandResult): DoctorFinding {
  const how = failure.timedOut ? "reached its time limit" : `exited with ${failure.exitCode ?? "a signal"}`;
  const lines = failure.output.trimEnd().split("\n").slice(-OUTPUT_LINES);
  // Whole lines only, since half of a secret would not be recognised.
  const end = lines.filter((_, index) => lines.slice(index).join("").length <= OUTPUT_CHARACTERS);
  return failed([`\`${failure.command}\` ${how}.`, ...end].join("\n"), setupFix(failure));
}

function setupFix({ timedOut, exitCode }: CommandResult): string {
  if (timedOut) return `Raise \`limits.minutes\` in ${settingsPath} and PLANFIRST_MAX_MINUTES, or shorten \`setup\`.`;
  return exitCode === 127
    ? `Install the missing program on this machine, or for a container name an \`image\` that has it in ${settingsPath}.`
    : `Correct \`setup\` in ${settingsPath}. A private registry needs PLANFIRST_SETUP_HOSTS and PLANFIRST_SETUP_ENV.`;
}
