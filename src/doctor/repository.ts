import { isServed, type Owners } from "../config/server-settings.ts";
import { type SettingsFile, settingsPath } from "../config/settings.ts";
import type { App } from "../github/inspect-app.ts";
import type { RepositoryState } from "../github/inspect-repository.ts";
import type { CommandResult } from "../run/command-result.ts";
import { type Finding, failed, ok, orOk } from "./finding.ts";

const OUTPUT_LINES = 15;
const OUTPUT_CHARACTERS = 2_000;

export function notInstalled(app: App, name: string): Finding {
  return failed(
    `The App is not installed on ${name}, or there is no such repository.`,
    `Check the name, and add the repository at ${app.url}/installations/new.`,
  );
}

export function judgeRepository(repository: RepositoryState, owners: Owners): (Finding | false)[] {
  const { name, owner, url, archived, hasIssues, head } = repository;
  return [
    !isServed(owners, owner) &&
      failed(`PLANFIRST_OWNERS does not name ${owner}, so ${name} is ignored.`, `Add ${owner} to PLANFIRST_OWNERS.`),
    archived && failed(`${name} is archived.`, `Unarchive it at ${url}/settings.`),
    !hasIssues && failed(`${name} has its issues turned off.`, `Tick Issues under Features at ${url}/settings.`),
    head === null && failed(`${name} has no commit to branch from.`, "Push a first commit, such as a README."),
  ];
}

export function judgeSettingsFile({ settings, problems }: SettingsFile): Finding[] {
  const fix = "Correct that line on the default branch; no run starts until then.";
  return orOk(
    problems.map(({ line, message }) => failed(`${settingsPath}:${line}: ${message}`, fix)),
    `${settingsPath} is valid or absent. The label is "${settings.label}".`,
  );
}

export function judgeSetup(commands: string[], failure: CommandResult | null): Finding {
  if (failure === null) {
    return commands.length > 0
      ? ok(`Ran on a clean checkout: ${commands.join("; ")}`)
      : ok("The checkout works. There is no setup to run: none is set, and none was detected.");
  }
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
