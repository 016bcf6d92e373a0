import { invocationOf } from "./tokens.ts";

const ALWAYS_PASS = new Set([
  ":",
  "true",
  "echo",
  "printf",
  "pwd",
  "sleep",
  "date",
  "whoami",
  "hostname",
  "uname",
  "export",
  "unset",
  "set",
  "trap",
]);
const PASS_WITHOUT_ARGUMENTS = new Set(["ls", "cat", "wait", "id", "printenv"]);
const INTERPRETER = /^(?:node|bun|python[\d.]*|ruby|perl)$/;
const EMPTY_PROGRAM =
  /^(?:pass|true|0|1|(?:import sys; ?)?(?:process\.|sys\.)?exit\(0?\)|(?:console\.log|print)\((?:'[^']*'|"[^"]*"|\d*)\))?;?$/;

/** Whether a simple command passes, where its words alone decide that. */
export function knownToPass(words: readonly string[]): boolean | undefined {
  // `${NAME:?}` stops the shell when the variable is not set, whatever the command.
  if (words.some((word) => /\$\w+:?\?/.test(word))) return undefined;
  const { program, path, args } = invocationOf(words);
  // An assignment has the status of the command that it substitutes.
  if (program === "") return words.some((word) => /\$\(|`/.test(word)) ? undefined : true;
  if (path !== program && !/^(?:\/usr)?\/bin\//.test(path)) return undefined;
  if (program === "false") return false;
  if (ALWAYS_PASS.has(program)) return true;
  if (PASS_WITHOUT_ARGUMENTS.has(program) && args.every((arg) => /^(?:-\w+|\.)$/.test(arg))) return true;
  if (program === "test") return constantTest(args);
  if (program === "[" || program === "[[") return constantTest(args.slice(0, -1));
  if (INTERPRETER.test(program) && args.length === 2 && /^(?:-[ecp]|--eval)$/.test(args[0] ?? "")) {
    return EMPTY_PROGRAM.test(args[1]?.trim() ?? "") || undefined;
  }
  return undefined;
}

function constantTest(args: readonly string[]): true | undefined {
  if (args.some((arg) => /[$`*?]/.test(arg))) return undefined;
  const [first, second, third] = args;
  const holds =
    (args.length === 1 && first !== "") ||
    (args.length === 2 && first === "-n" && second !== "") ||
    (args.length === 2 && (first === "-d" || first === "-e") && second === ".") ||
    (args.length === 3 && first === third && /^(?:==?|-eq)$/.test(second ?? ""));
  return holds || undefined;
}
