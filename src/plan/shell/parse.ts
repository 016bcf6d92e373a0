import { posix } from "node:path";
import { type Command, forEachChild, type ParsedScript, parse, type SyntaxNode } from "unbash";

/** A simple command's program, as written (`path`) and without its directory. `script` is that of `bash -c`. */
export type ProgramCall = { program: string; path: string; args: string[]; script?: string };

const MAX_SUBSTITUTIONS = 50;
const MAX_NESTED_SHELLS = 3;
const WRAPPERS = new Set(["env", "command", "builtin", "time", "nice", "nohup", "sudo", "cross-env", "xvfb-run"]);

/** Undefined if there are too many substitutions: the parser reads the text again for each level of them. */
export function parseShell(source: string): ParsedScript | undefined {
  return source.split(/[$<>]\(/).length > MAX_SUBSTITUTIONS ? undefined : parse(source);
}

/** The node and all that is inside it, in the order of the text. */
export function nodesIn(node: SyntaxNode | undefined): SyntaxNode[] {
  const nodes: SyntaxNode[] = [];
  const visit = (child: SyntaxNode): void => {
    nodes.push(child);
    forEachChild(child, visit);
  };
  if (node) visit(node);
  return nodes;
}

/** What each simple command runs, also inside substitutions and `bash -c`. */
export function callsIn(source: string, depth = 0): ProgramCall[] {
  return nodesIn(parseShell(source)).flatMap((node) => {
    if (node.type !== "Command") return [];
    const call = callOf(node);
    return call.script !== undefined && depth < MAX_NESTED_SHELLS ? callsIn(call.script, depth + 1) : [call];
  });
}

/** Every word without its quotes. One that holds spaces may be a command, as in `concurrently "npm run lint"`. */
export function wordsIn(source: string): string[] {
  const split = (text: string): string[] =>
    nodesIn(parseShell(text)).flatMap((node) => (node.type === "Word" ? [node.value] : []));
  return split(source).flatMap((word) => (/\s/.test(word) ? split(word) : [word]));
}

/** Looks past variables and wrappers such as `env`. */
export function callOf({ name, args: written }: Command): ProgramCall {
  const words = [name?.value ?? "", ...written.map((arg) => (arg.type === "Word" ? arg.value : arg.text))];
  const start = words.findIndex((word, index) => {
    if (word === "timeout" || words[index - 1] === "timeout") return false;
    // With an option a wrapper may do something else, as `command -v` does.
    const wraps = WRAPPERS.has(word) && !words[index + 1]?.startsWith("-");
    return !wraps && !/^\w+=/.test(word);
  });
  const [path = "", ...args] = start === -1 ? [] : words.slice(start);
  const program = posix.basename(path);
  const scriptFlag = /^(?:ba|da|z)?sh$/.test(program) ? args.findIndex((arg) => /^-[a-z]*c[a-z]*$/.test(arg)) : -1;
  return { program, path, args, script: scriptFlag === -1 ? undefined : args[scriptFlag + 1] };
}
