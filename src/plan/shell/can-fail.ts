import type { Command, SyntaxNode } from "unbash";
import { callOf, nodesIn, type ProgramCall, parseShell } from "./parse.ts";

type ShellOptions = { stopsOnError: boolean; pipefail: boolean };

// Huge commands and rarer syntax are let through: to refuse more would make plans invalid that are already approved.
const MAX_TOKENS = 500;
const TOKEN = /[^\s$;&|()<>]+|&&|\|\||\S/g;
const UNJUDGED_TEXT = [
  /[`\n]|&>|<<|>\||=~|\$'/, // Backticks, several lines, and rare operators.
  /\([^)]*$|\$\([^)]*"/, // A parenthesis that is never closed, and quotes inside a substitution.
  /\$\{(?![\w:=/.-]+\})|\$[{\w]\S*\?/, // Expansions with patterns, and `${NAME:?}`, which can stop the shell.
  /\btime +(?:[({!\d]|if |for |while |until )/, // `time` before anything but a program.
];
const UNJUDGED_NODE = /^(?:Case|Function|Select|Coproc|ArithmeticFor|ArrayValue|ExtendedGlob|TestLogical|TestGroup)$/;

/** A first statement after which the status is 0 whatever follows. */
const SETTLES_STATUS = /^(?:exit(?: 0| \$\?)?|trap (['"])exit 0\1 EXIT) *(?:;|$)/;
const ALWAYS_PASSES = /^(?::|true|echo|printf|pwd|sleep|date|whoami|hostname|uname|export|unset|set|trap|exit)$/;
/** Whole commands that look at nothing of the project, such as `ls -la`, `[ 1 = 1 ]` and `node -e ''`. */
const TRIVIAL = [
  /^(?:ls|cat|wait|id|printenv)(?: -\w+| \.)*$/,
  /^(?:test|\[(?=.* \]$)) (?:(?:-n )?\w+|-[de] \.|(\w+) (?:==?|-eq) \1)(?: \])?$/,
  /^(?:node|bun|python[\d.]*|ruby|perl) (?:-[ecp]|--eval) (?:pass|true|0|1|(?:import sys; ?)?(?:process\.|sys\.)?exit\(0?\)|(?:console\.log|print)\((?:'[^']*'|"[^"]*"|\d*)\))?;?$/,
];

/** False only if `bash -o pipefail -c` is sure to end the command with 0, whatever the project's programs do. */
export function canFail(command: string): boolean {
  return !scriptPasses(command, ["-o", "pipefail"]);
}

function scriptPasses(source: string, shellArgs: string[]): boolean {
  const tokens = source.match(TOKEN) ?? [];
  if (tokens.length > MAX_TOKENS || UNJUDGED_TEXT.some((pattern) => pattern.test(source))) return false;
  const script = parseShell(source);
  const nodes = nodesIn(script);
  if (!script || script.errors || nodes.some(isUnjudged)) return false;
  if (SETTLES_STATUS.test(source)) return true;

  const calls = nodes.flatMap((node) => (node.type === "Command" ? [callOf(node)] : []));
  if (calls.some(mayExitWithFailure)) return false;

  // An option that is set anywhere is taken to hold everywhere, which can only make a failure more likely.
  const options = [shellArgs, ...calls.filter(({ program }) => program === "set").map(({ args }) => args)].flat();
  return passes(script, {
    stopsOnError: options.some((option) => /^(?:-[a-z]*e[a-z]*|errexit)$/.test(option)),
    pipefail: options.includes("pipefail") && !/^set \+o pipefail *;(?!.*pipefail)/.test(source),
  });
}

function isUnjudged(node: SyntaxNode): boolean {
  if (node.type === "Command") return node.prefix.some(({ type }) => type === "Redirect");
  return UNJUDGED_NODE.test(node.type);
}

/** Nothing after such a command can hide its failure. A bare `exit` keeps the status of the command before it. */
function mayExitWithFailure({ program, args }: ProgramCall): boolean {
  if (program === "exit") return args[0] !== "0";
  return program === "exec" || (program === "trap" && /\bexit\b/.test(args[0] ?? ""));
}

/** Whether the node is sure to have the status 0. */
function passes(node: SyntaxNode, options: ShellOptions): boolean {
  const isSure = (child: SyntaxNode): boolean => passes(child, options);
  switch (node.type) {
    case "Script":
    case "CompoundList":
      return (options.stopsOnError ? node.commands : node.commands.slice(-1)).every(isSure);
    case "Statement":
      return node.background === true || isSure(node.command);
    case "AndOr":
      return node.commands
        .map(isSure)
        .reduce((left, right, index) => (node.operators[index - 1] === "&&" ? left && right : left || right));
    case "Pipeline": {
      const deciding = options.pipefail ? node.commands : node.commands.slice(-1);
      if (node.prefixes.length === 0) return deciding.every(isSure);
      const runsFalse = deciding.some((one) => one.type === "Command" && one.name?.value === "false");
      return runsFalse && node.prefixes.length === 1 && node.prefixes[0]?.type === "Negation";
    }
    case "If":
      return [node.then, ...node.elif.map(({ then }) => then), ...(node.else ? [node.else] : [])].every(isSure);
    case "For":
    case "While":
    case "Subshell":
    case "BraceGroup":
      return isSure(node.body);
    case "Redirected":
      return isSure(node.command);
    default:
      return node.type === "Command" && commandPasses(node);
  }
}

function commandPasses(command: Command): boolean {
  const { program, path, args, script } = callOf(command);
  if (script !== undefined) return scriptPasses(script, args);
  // An assignment has the status of the command that it substitutes.
  if (!command.name) return command.prefix.every((prefix) => "text" in prefix && /^\w+=[^(]*$/.test(prefix.text));
  if (path !== program && !/^(?:\/usr)?\/bin\//.test(path)) return false;
  if (ALWAYS_PASSES.test(program)) return !/^[<>]\(/.test(args[0] ?? "");
  return command.redirects.length === 0 && TRIVIAL.some((pattern) => pattern.test([program, ...args].join(" ")));
}
