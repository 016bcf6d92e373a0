import type { Login } from "./issue.ts";
import { surveyKey } from "./keys.ts";
import { resultOf, resultsOf } from "./run.ts";
import { approversOf, type Facts } from "./situation.ts";

// Whose approval of a plan counts, under the settings `approvers` and `selfApproval`. A handle is a login or a team as
// `org/slug`, in lower case.

const CODE_OWNERS = "codeowners";

export function namedApprovers({ snapshot }: Facts): string[] {
  return (snapshot.settingsFile.settings.approvers ?? []).filter((handle) => handle !== CODE_OWNERS);
}

/** Each set of people who together own some of the planned files. Null until that has been looked up. */
function ownerGroups(facts: Facts): string[][] | null {
  const { branch, settingsFile } = facts.snapshot;
  const plan = branch?.plan?.plan;
  if (!branch || !plan || !settingsFile.settings.approvers?.includes(CODE_OWNERS)) return [];
  const files = plan.tasks.flatMap((task) => task.files);
  return resultOf(facts.run, surveyKey(facts, branch.mergeBase, files), "surveyed")?.ownerGroups ?? null;
}

/** The teams whose members must be known. */
export function approvingTeams(facts: Facts): string[] {
  const countsOwners = facts.snapshot.settingsFile.settings.approvers?.includes(CODE_OWNERS);
  const owners = resultsOf(facts.run, "surveyed").flatMap(({ ownerGroups = [] }) => ownerGroups.flat());
  return [...new Set([...namedApprovers(facts), ...(countsOwners ? owners : [])])].filter(isTeam);
}

export function isTeam(handle: string): boolean {
  return handle.includes("/");
}

/** Who may approve. Empty if any maintainer may. */
export function allowedApprovers(facts: Facts): string[] {
  return [...new Set([...namedApprovers(facts), ...(ownerGroups(facts) ?? []).flat()])];
}

export function isDiscountedAsStarter({ run, snapshot }: Facts, login: Login): boolean {
  return snapshot.settingsFile.settings.selfApproval === false && login === run.intent.request.by;
}

export function countedApprovers(facts: Facts): Login[] {
  const allowed = allowedApprovers(facts);
  return approversOf(facts).filter(
    (login) => !isDiscountedAsStarter(facts, login) && (allowed.length === 0 || isAmong(facts, login, allowed)),
  );
}

/** The owners of each planned file that has no approval from one of them, nor from someone whom the setting names. */
export function missingOwners(facts: Facts): string[][] | null {
  const approvers = countedApprovers(facts);
  const isCovered = (handles: string[]): boolean => approvers.some((login) => isAmong(facts, login, handles));
  return isCovered(namedApprovers(facts)) ? [] : (ownerGroups(facts)?.filter((group) => !isCovered(group)) ?? null);
}

function isAmong({ snapshot: { teams = {} } }: Facts, login: Login, handles: string[]): boolean {
  const own = [login.toLowerCase(), ...(Object.hasOwn(teams, login) ? (teams[login] ?? []) : [])];
  return own.some((handle) => handles.includes(handle));
}
