import { type ParseEntry, parse } from "shell-quote";

export type Token = { kind: "word" | "operator"; text: string };

/** Words without their quotes, and operators. Variables stay as `$NAME`. Undefined if the line cannot be split. */
export function tokenize(command: string): Token[] | undefined {
  let entries: ParseEntry[];
  try {
    // shell-quote starts a comment at a `#` inside a word, and bash does not.
    entries = parse(command.replace(/(?<=[^\s;&|])#/g, "_"), (name) => `$${name}`);
  } catch {
    return undefined;
  }
  return entries.flatMap((entry): Token[] => {
    if (typeof entry === "string") return [{ kind: "word", text: entry }];
    if ("comment" in entry) return [];
    return [entry.op === "glob" ? { kind: "word", text: entry.pattern } : { kind: "operator", text: entry.op }];
  });
}

const WRAPPERS = new Set(["env", "command", "builtin", "time", "nice", "nohup", "sudo", "cross-env", "xvfb-run"]);

/** The program that a simple command runs, without its directory, past variables and wrappers such as `env`. */
export function invocationOf(words: readonly string[]): { program: string; path: string; args: string[] } {
  const start = words.findIndex((word, index) => {
    if (word === "timeout" || words[index - 1] === "timeout") return false;
    // With an option a wrapper may do something else, as `command -v` does.
    const wraps = WRAPPERS.has(word) && !words[index + 1]?.startsWith("-");
    return !wraps && !/^\w+=/.test(word);
  });
  const [path = "", ...args] = start === -1 ? [] : words.slice(start);
  return { program: path.slice(path.lastIndexOf("/") + 1), path, args };
}

/** The script in `bash -c 'script'`. */
export function inlineScript(program: string, args: readonly string[]): string | undefined {
  const flag = args.findIndex((arg) => /^-[a-z]*c[a-z]*$/.test(arg));
  return /^(?:ba|da|z)?sh$/.test(program) && flag !== -1 ? args[flag + 1] : undefined;
}
