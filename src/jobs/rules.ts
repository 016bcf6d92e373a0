import { normalisePath } from "../agent/tool.ts";
import { importsOf, type Rules, readRules, rulesFilesAmong } from "../project/rules.ts";

const MAX_FILES = 200;
const MAX_IMPORT_DEPTH = 5;
const MAX_GENERAL_CHARS = 24_000;
const MAX_SCOPED_CHARS = 8_000;
const MAX_ALL_SCOPED_CHARS = 32_000;

type RepositoryRules = {
  general: Rules[];
  hasMore: boolean;
  /** The rules for any of these paths that were not taken before, outermost first. */
  take(paths: readonly string[]): Rules[];
};

/** The rules for one conversation, with what they import. Teams copy one text for several agents, so it counts once. */
export async function repositoryRules(
  paths: readonly string[],
  read: (paths: string[]) => Promise<Record<string, string>>,
): Promise<RepositoryRules> {
  const existing = new Set(paths);
  const found = await read(rulesFilesAmong(paths).slice(0, MAX_FILES));
  const all = Object.entries(found).flatMap(([path, text]) => readRules(path, text) ?? []);
  for (let depth = 0, latest = all; depth < MAX_IMPORT_DEPTH && latest.length > 0; depth++) {
    const imports = latest.flatMap((rules) =>
      importsOf(rules, (path) => existing.has(path)).map((path) => ({ path, appliesTo: rules.appliesTo })),
    );
    const texts = await read(imports.slice(0, MAX_FILES).map(({ path }) => path));
    latest = imports.slice(0, MAX_FILES).map((each) => ({ ...each, text: texts[each.path] ?? "" }));
    all.push(...latest);
  }

  const given = new Set([""]);
  const isNew = ({ text }: Rules): boolean => !given.has(text.trim()) && Boolean(given.add(text.trim()));
  const general = all.filter(({ appliesTo }) => !appliesTo).filter(isNew);
  const withinScopedLimit = limited(MAX_SCOPED_CHARS, MAX_ALL_SCOPED_CHARS);
  return {
    general: general.map(limited(MAX_GENERAL_CHARS, MAX_GENERAL_CHARS)),
    hasMore: all.some(({ appliesTo }) => appliesTo),
    take(touched) {
      const places = touched.flatMap((path) => normalisePath(path) || []);
      return all
        .filter(({ appliesTo }) => appliesTo && places.some(appliesTo))
        .filter(isNew)
        .map(withinScopedLimit);
    },
  };
}

/** Cuts each text that it is given to `each` characters, and all together to `total`. */
function limited(each: number, total: number): (rules: Rules) => Rules {
  let room = total;
  return (rules) => {
    const kept = rules.text.slice(0, Math.min(each, room));
    room -= kept.length;
    if (kept === rules.text) return rules;
    return {
      ...rules,
      text: `${kept}\n[Cut here. read_file gives the rest, from start_line ${kept.split("\n").length}.]`,
    };
  };
}
