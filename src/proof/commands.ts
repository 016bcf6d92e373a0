import { posix } from "node:path";

const launcher = /^(?:(?:ba|z|da)?sh|source|\.|node|tsx|ts-node|bun|deno|python[\d.]*|ruby|perl|pwsh)$/;
const wrapper = /^(?:\w+=.*|env|exec|time|timeout|\d+[smh]?|npx|uv|poetry|pipenv|run|!)$/;
const optionWithFile = /^(?:--config|--require|--import|--rcfile|--project|-c)$/;

/** The words of shell text, roughly: enough to see which scripts and targets it names. */
export function wordsOf(command: string): string[] {
  return command.match(/[^\s"'`;&|()<>]+/g) ?? [];
}

/** The files that the commands execute or take their configuration from, not those that they merely check. */
export function filesRunBy(commands: string[]): Set<string> {
  const files = new Set<string>();
  for (const command of commands) {
    let folder = ".";
    for (const step of command.split(/[;&|\n]+/)) {
      const words = wordsOf(step.replace(/(--[\w-]+)=/g, "$1 "));
      if (words[0] === "cd") folder = posix.join(folder, words[1] ?? ".");
      for (const file of filesOfStep(words)) files.add(posix.join(folder, file));
    }
  }
  return files;
}

function filesOfStep(words: string[]): string[] {
  const start = words.findIndex((word) => !wrapper.test(word));
  const [program, ...rest] = start < 0 ? [] : words.slice(start);
  if (program === undefined) return [];
  const configured = rest.filter((_, index) => optionWithFile.test(rest[index - 1] ?? ""));
  if (!launcher.test(posix.basename(program))) return program.includes("/") ? [program, ...configured] : configured;
  if (rest[0] === "-m") return [`${rest[1]?.replaceAll(".", "/")}.py`, ...configured];
  const script = rest.find((word) => !word.startsWith("-") && /[./]/.test(word) && !configured.includes(word));
  return script === undefined ? configured : [script, ...configured];
}
