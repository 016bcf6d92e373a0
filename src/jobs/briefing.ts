import { linesThatFit, outline, showPath } from "../agent/clip.ts";
import type { Settings } from "../config/settings.ts";
import type { Sha } from "../git/objects.ts";
import type { ToolCall } from "../model/model.ts";
import type { JobContext } from "./context.ts";
import { sections, verbatim } from "./prompt-text.ts";
import { repositoryRules } from "./rules.ts";

type Briefing = {
  about: string;
  rulesFor(paths: string[]): Promise<string>;
  afterCalls(calls: ToolCall[]): Promise<string>;
};

const maxMapChars = 8_000;

const moreRules =
  "# Rules of folders\n\nSome folders or kinds of file have rules of their own. The app sends them when you first read or work there, so look into a folder before you change it.";

/**
 * What one conversation is told about the repository. Rules are read on the base, so that no work on the branch can
 * write the rules for the work after it.
 */
export async function briefing({ clone, settings }: JobContext, job: { commit: Sha; base?: Sha }): Promise<Briefing> {
  const { commit, base = commit } = job;
  await clone.fetch(base);
  const paths = await clone.files(commit).list("");
  const onBase = base === commit ? paths : await clone.files(base).list("");
  const rules = await repositoryRules(onBase, (wanted) => clone.texts(base, wanted));
  const general = rules.general.map(({ path, text }) => `From ${showPath(path)}:\n\n${verbatim(text)}`);

  // The end of a system prompt. It is the same for every conversation on a commit, so that providers can cache it.
  const about = sections(
    general.length > 0 && sections("# The repository's own rules\n\nFollow them.", ...general),
    rules.hasMore && moreRules,
    settings.instructions && `# Instructions from the maintainers\n\n${settings.instructions}`,
    describeSettings(settings),
    `# The repository's files\n\n${drawMap(paths)}`,
  );
  /** The rules of the folders around these paths, unless they were given before. May be empty. */
  async function rulesFor(touched: string[]): Promise<string> {
    const found = rules
      .take(touched)
      .map(
        ({ path, text }) =>
          `# Rules from ${showPath(path)}\n\nFollow them for the files that you have just touched, and others like them. There they come before more general rules.\n\n${verbatim(text)}`,
      );
    return sections(...found);
  }
  return { about, rulesFor, afterCalls: (calls: ToolCall[]) => rulesFor(pathsIn(calls)) };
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

export function drawMap(paths: string[]): string {
  if (paths.length === 0) return "(The repository has no files.)";
  const lines = outline(paths, "", maxMapChars);
  const shown = linesThatFit(lines, maxMapChars);
  const rest = lines.length - shown.length;
  return [...shown, ...(rest > 0 ? [`[${rest} more entries at the root. list_files shows them.]`] : [])].join("\n");
}

/** Any word of a command may be a path. */
export function pathsIn(calls: readonly ToolCall[]): string[] {
  return calls.flatMap(({ input }) => [
    ...(typeof input?.path === "string" ? [input.path] : []),
    ...(typeof input?.command === "string" ? input.command.split(/[\s"'`=;&|<>()]+/) : []),
  ]);
}
