import { join } from "node:path";
import { suspension, unacceptedGrants } from "../../doctor/app.ts";
import { judgeBaseBranch } from "../../doctor/base-branch-rules.ts";
import { type Finding, failed, orOk, skipped } from "../../doctor/finding.ts";
import { judgePlanBranch } from "../../doctor/plan-branch-rules.ts";
import { judgeRepository, judgeSettingsFile, judgeSetup, notInstalled } from "../../doctor/repository.ts";
import { createClones } from "../../git/clones.ts";
import type { Sha } from "../../git/objects.ts";
import type { Api } from "../../github/connect.ts";
import { readSettings } from "../../github/files.ts";
import { impatientOctokit, readInstallationOn } from "../../github/inspect-app.ts";
import { mintInspectionToken, type RepositoryState, readRepository } from "../../github/inspect-repository.ts";
import { readBaseRules, readPlanBranchRules } from "../../github/read-rules.ts";
import { onCleanCheckout, SetupFault, sandboxFor } from "../../jobs/checkout.ts";
import { BRANCH_PREFIX } from "../../run/begin-run.ts";
import { detectSetup } from "../../sandbox/detect-setup.ts";
import type { SandboxChoice } from "../../sandbox/sandbox.ts";
import { githubFault, notSignedIn, type SignedIn } from "./app-checks.ts";
import { attempt, type Checks, check, type Examination, failing, type Outcome } from "./examination.ts";

type Opened = { repository: RepositoryState; head: Sha; installationId: number; api(signal: AbortSignal): Api };

export function repositoryChecks(
  examination: Examination,
  at: Api["at"],
  signingIn: Promise<Outcome<SignedIn>>,
  findingSandbox: Promise<Outcome<SandboxChoice>>,
): Checks {
  const opening = signingIn.then(({ value }): Outcome<Opened> | Promise<Outcome<Opened>> =>
    value
      ? attempt(examination, (signal) => open(examination, value, at, signal), githubFault)
      : { findings: [notSignedIn] },
  );
  async function inRepository(look: (opened: Opened) => Promise<Finding[]>): Promise<Finding[]> {
    const { value } = await opening;
    return value ? look(value) : [skipped("This needs a repository that the App can read, with a commit.")];
  }
  const asking = (look: (opened: Opened, api: Api) => Promise<Finding[]>): Promise<Finding[]> =>
    inRepository((opened) => check(examination, (signal) => look(opened, opened.api(signal)), githubFault));

  return {
    repository: opening.then(({ findings }) => findings),
    "settings-file": asking(async ({ head }, api) => judgeSettingsFile(await readSettings(api, head))),
    "branch-rules": asking(checkRules),
    setup: inRepository(async (opened) => checkSetup(examination, opened, (await findingSandbox).value)),
  };
}

async function open(
  { settings: { secrets, owners } }: Examination,
  { app, manifest, apiUrl, asApp }: SignedIn,
  at: Api["at"],
  signal: AbortSignal,
): Promise<Outcome<Opened>> {
  const installation = await readInstallationOn(asApp(signal), at);
  if (!installation) return { findings: [notInstalled(app, `${at.owner}/${at.repo}`)] };
  if (installation.suspended) return { findings: [suspension(installation, failed)] };

  const token = await mintInspectionToken(asApp(signal), installation.id, secrets);
  const repository = await readRepository({ octokit: impatientOctokit(apiUrl, { token }, signal), at });
  const findings = orOk(
    [unacceptedGrants(app, manifest, installation), ...judgeRepository(repository, owners)],
    `The App is installed on ${repository.name}.`,
  );
  const api = (signal: AbortSignal): Api => ({
    octokit: impatientOctokit(apiUrl, { token }, signal),
    at: { owner: repository.owner, repo: repository.repo },
    app,
    readToken: async () => token,
    remember: (_, read) => read(),
  });
  const { head } = repository;
  return head ? { findings, value: { repository, head, installationId: installation.id, api } } : { findings };
}

async function checkRules({ repository, head, installationId }: Opened, api: Api): Promise<Finding[]> {
  const [{ settings }, base] = await Promise.all([
    readSettings(api, head),
    readBaseRules(api, repository.defaultBranch),
  ]);
  const plan = await readPlanBranchRules(api, BRANCH_PREFIX, base);
  return orOk(
    [
      ...judgePlanBranch(plan, `${settings.planDir}/1-example.md`),
      ...judgeBaseBranch(base, settings.requiredCheck, { appId: api.app.id, installationId }),
    ],
    `No rule that the App can see is in the way, on ${base.branch} or on a branch such as ${plan.branch}.`,
  );
}

/** Takes the path that every job takes, with a clone of its own. Each command has the time that a job would give it. */
async function checkSetup(
  examination: Examination,
  { repository, head, api }: Opened,
  sandbox: SandboxChoice | undefined,
): Promise<Finding[]> {
  const { signal, scratch, timeoutMs, settings: own } = examination;
  try {
    const { settings, problems } = await readSettings(api(AbortSignal.timeout(timeoutMs)), head);
    if (problems.length > 0) return [skipped("This needs a valid settings file.")];
    const timeLimitMs = Math.min(own.minutes, settings.limits.minutes ?? own.minutes) * 60_000;

    const remote = { repositoryId: repository.id, url: repository.cloneUrl, token: api(signal).readToken };
    const clone = await createClones(join(await scratch(), "clones")).open(remote);
    const context = sandbox && { sandbox, clone, settings, signal, timeLimitMs };
    if (!context || !sandboxFor(context)) return [skipped("This needs a working sandbox.")];

    await clone.fetch(head);
    const commands = settings.setup ?? detectSetup(await clone.files(head).list(""));
    await onCleanCheckout(context, head, async () => {});
    return [judgeSetup(commands, null)];
  } catch (error) {
    if (error instanceof SetupFault) return [judgeSetup([], error.command)];
    return [failing("Check that this machine can fetch from GitHub with git, and any `image`.")(error)];
  }
}
