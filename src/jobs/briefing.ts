import { linesThatFit, outline, showPath } from "../agent/clip.ts";
import { normalisePath } from "../agent/tool.ts";
import type { Settings } from "../config/settings.ts";
import { type Files, readTextFiles } from "../git/files.ts";
import type { Sha } from "../git/objects.ts";
import type { ToolCall } from "../model/model.ts";
import type { JobContext } from "./context.ts";
import { sections, verbatim } from "./prompt-text.ts";

type Rules = { path: string; text: string };
type FolderRules = { exist: boolean; take(paths: readonly string[]): Promise<Rules[]> };
type Briefing = {
  about: string;
  rulesFor(paths: string[]): Promise<string>;
  afterCalls(calls: ToolCall[]): Promise<string>;
};

/** In each folder, the first that has any text counts. */
const rulesFiles = ["AGENTS.md", "CLAUDE.md"];
const maxRootRulesChars = 24_000;
const maxFolderRulesChars = 8_000;
const maxAllFolderRulesChars = 32_000;
const maxMapChars = 8_000;

const moreRules =
  "# Rules of folders\n\nSome folders have rules of their own. The app sends them when you first read or work there, so look into a folder before you change it.";

/**
 * What one conversation is told about the repository. Rules are read on the base, so that no work on the branch can
 * write the rules for the work after it.
 */
export async function briefing({ clone, settings }: JobContext, job: { commit: Sha; base?: Sha }): Promise<Briefing> {
  const { commit, base = commit } = job;
  await clone.fetch(base);
  const paths = await clone.files(commit).list("");
  const onBase = clone.files(base);
  const rules = await readRules(onBase);
  const folders = folderRules(onBase, base === commit ? paths : await onBase.list(""));

  // The end of a system prompt. It is the same for every conversation on a commit, so that providers can cache it.
  const about = sections(
    rules && `# The repository's own rules\n\nFollow them. They are from ${rules.path}:\n\n${verbatim(rules.text)}`,
    folders.exist && moreRules,
    settings.instructions && `# Instructions from the maintainers\n\n${settings.instructions}`,
    describeSettings(settings),
    `# The repository's files\n\n${drawMap(paths)}`,
  );
  /** The rules of the folders around these paths, unless they were given before. May be empty. */
  async function rulesFor(touched: string[]): Promise<string> {
    const found = (await folders.take(touched)).map(
      ({ path, text }) =>
        `# Rules from ${showPath(path)}\n\nFollow them in that folder and below it, where they come before those from further up.\n\n${verbatim(text)}`,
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

/** `folder` is empty or ends in `/`. */
export async function readRules(files: Files, folder = "", maxChars = maxRootRulesChars): Promise<Rules | null> {
  const paths = rulesFiles.map((name) => folder + name);
  for (const [path, content] of Object.entries(await readTextFiles(files, paths))) {
    const text = content.replace(/^\uFEFF/, "");
    if (!text.trim()) continue;
    if (text.length <= maxChars) return { path, text };
    const kept = text.slice(0, maxChars);
    return { path, text: `${kept}\n[Cut here. read_file gives the rest, from start_line ${kept.split("\n").length}.]` };
  }
  return null;
}

export function drawMap(paths: string[]): string {
  if (paths.length === 0) return "(The repository has no files.)";
  const lines = outline(paths, "", maxMapChars);
  const shown = linesThatFit(lines, maxMapChars);
  const rest = lines.length - shown.length;
  return [...shown, ...(rest > 0 ? [`[${rest} more entries at the root. list_files shows them.]`] : [])].join("\n");
}

/** The rules of folders below the root. One conversation gets each once, when it first touches a path there. */
export function folderRules(files: Files, allPaths: readonly string[]): FolderRules {
  const nested = allPaths.filter((path) => rulesFiles.some((name) => path.endsWith(`/${name}`)));
  const waiting = new Set(nested.map((path) => path.slice(0, path.lastIndexOf("/") + 1)).sort());
  let room = maxAllFolderRulesChars;

  /** Those that cover any of `paths` and were not taken before, outermost first. */
  async function take(paths: readonly string[]): Promise<Rules[]> {
    const places = paths.flatMap((path) => normalisePath(path) ?? []).map((path) => `${path}/`);
    const taken: Rules[] = [];
    for (const folder of waiting) {
      if (!places.some((place) => place.startsWith(folder))) continue;
      waiting.delete(folder);
      const rules = await readRules(files, folder, Math.min(maxFolderRulesChars, room));
      if (!rules) continue;
      room = Math.max(0, room - rules.text.length);
      taken.push(rules);
    }
    return taken;
  }
  return { exist: waiting.size > 0, take };
}

/** Any word of a command may be a path. */
export function pathsIn(calls: readonly ToolCall[]): string[] {
  return calls.flatMap(({ input }) => [
    ...(typeof input?.path === "string" ? [input.path] : []),
    ...(typeof input?.command === "string" ? input.command.split(/[\s"'`=;&|<>()]+/) : []),
  ]);
}
