import { showPath } from "../agent/clip.ts";
import { drawMap, FolderRules, pathsIn, readRootRules } from "../agent/repository-guide.ts";
import type { Settings } from "../config/settings.ts";
import type { Sha } from "../git/objects.ts";
import type { ToolCall } from "../model/model.ts";
import type { JobContext } from "./context.ts";
import { sections, verbatim } from "./prompt-text.ts";

/** What one conversation is told about the repository. */
export type Briefing = {
  /** The end of a system prompt. It is the same for every conversation on a commit, so that providers can cache it. */
  about: string;
  /** The rules of the folders around these paths, unless they were given before. May be empty. */
  rulesFor(paths: string[]): Promise<string>;
  afterCalls(calls: ToolCall[]): Promise<string>;
};

const moreRules =
  "# Rules of folders\n\nSome folders have rules of their own. The app sends them when you first read or work there, so look into a folder before you change it.";

/** Rules are read on the base, so that no work on the branch can write the rules for the work after it. */
export async function briefing(
  { clone, settings }: JobContext,
  { commit, base = commit }: { commit: Sha; base?: Sha },
): Promise<Briefing> {
  await clone.fetch(base);
  const paths = await clone.files(commit).list("");
  const onBase = clone.files(base);
  const rules = await readRootRules(onBase);
  const folders = new FolderRules(onBase, base === commit ? paths : await onBase.list(""));

  const about = sections(
    rules && `# The repository's own rules\n\nFollow them. They are from ${rules.path}:\n\n${verbatim(rules.text)}`,
    folders.anyWaiting && moreRules,
    settings.instructions && `# Instructions from the maintainers\n\n${settings.instructions}`,
    describeSettings(settings),
    `# The repository's files\n\n${drawMap(paths)}`,
  );
  async function rulesFor(touched: string[]): Promise<string> {
    const found = (await folders.take(touched)).map(
      ({ path, text }) =>
        `# Rules from ${showPath(path)}\n\nFollow them in that folder and below it, where they come before those from further up.\n\n${verbatim(text)}`,
    );
    return sections(...found);
  }
  return { about, rulesFor, afterCalls: (calls) => rulesFor(pathsIn(calls)) };
}

function describeSettings({ protectedPaths, services, verify }: Settings): string {
  const list = (what: string, items: string[]): string | false =>
    items.length > 0 && `${what}\n${verbatim(items.join("\n"))}`;
  const lists = sections(
    list("A task may change a protected path only if the plan lists it. Protected:", protectedPaths),
    list("These services are started anew beside each command of a task, so nothing else need start them:", services),
    list("These commands are added to every plan's Verification:", verify),
  );
  return lists && `# The repository's settings\n\n${lists}`;
}
