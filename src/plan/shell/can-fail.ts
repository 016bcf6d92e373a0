import { knownToPass } from "./known-status.ts";
import { parseScript, type Script } from "./syntax.ts";
import { inlineScript, invocationOf } from "./tokens.ts";

/** One way in which the shell may stand after a command. */
type State = { passed: boolean; exited: boolean; stopsOnError: boolean; pipefail: boolean };

/** `tested` is true where a failure is a question and not an error, so that `set -e` ignores it. */
type Context = { tested: boolean; depth: number };

const MAX_NESTED_SHELLS = 3;

/**
 * Whether `bash -o pipefail -c` could end the command with a status other than 0, if every program that is not known
 * may pass or fail. What cannot be understood is given the benefit of the doubt.
 */
export function canFail(command: string): boolean {
  const start = { passed: true, exited: false, stopsOnError: false, pipefail: true };
  return statusesOf(command, start, 0).includes(false);
}

function statusesOf(command: string, start: State, depth: number): boolean[] {
  const script = depth <= MAX_NESTED_SHELLS ? parseScript(command) : undefined;
  return script ? run(script, [start], { tested: false, depth }).map((state) => state.passed) : [true, false];
}

// All states move through the tree together, so each node is visited once however many branches lead to it.
function run(script: Script, states: readonly State[], context: Context): State[] {
  const running = states.filter((state) => !state.exited);
  const all = [
    ...states.filter((state) => state.exited),
    ...(running.length > 0 ? step(script, running, context) : []),
  ];
  return [...new Map(all.map((state) => [JSON.stringify(state), state])).values()];
}

function step(script: Script, states: State[], context: Context): State[] {
  const tested = { ...context, tested: true };
  const passing = states.map((state) => ({ ...state, passed: true }));
  const endWith = (statuses: (state: State) => boolean[]): State[] =>
    states.flatMap((state) => statuses(state).map((passed) => finish(state, passed, context)));
  const statusesIn = (subshell: Script): boolean[] => run(subshell, states, context).map((state) => state.passed);

  switch (script.kind) {
    case "simple":
      return states.flatMap((state) => runSimple(script.words, state, context));
    case "sequence":
      return script.parts.length === 0 ? passing : script.parts.reduce((now, part) => run(part, now, context), states);
    case "and":
    case "or": {
      const left = run(script.left, states, tested);
      const goesOn = (state: State): boolean => state.passed === (script.kind === "and");
      return [...left.filter((state) => !goesOn(state)), ...run(script.right, left.filter(goesOn), context)];
    }
    case "if": {
      const asked = run(script.condition, states, tested);
      const [yes, no] = [asked.filter((state) => state.passed), asked.filter((state) => !state.passed)];
      return [...run(script.yes, yes, context), ...run(script.no, no, context)];
    }
    case "not":
      return run(script.body, states, tested).map((state) =>
        state.exited ? state : { ...state, passed: !state.passed },
      );
    case "loop":
      return [...passing, ...run(script.body, states, context)];
    case "background":
      return passing;
    case "subshell": {
      const statuses = statusesIn(script.body);
      return endWith(() => statuses);
    }
    case "pipeline": {
      const stages = script.parts.map(statusesIn);
      return endWith((state) => pipelineStatuses(state.pipefail ? stages : stages.slice(-1)));
    }
  }
}

function pipelineStatuses(stages: readonly boolean[][]): boolean[] {
  const mayPass = stages.every((stage) => stage.includes(true));
  const mayFail = stages.some((stage) => stage.includes(false));
  return [...(mayPass ? [true] : []), ...(mayFail ? [false] : [])];
}

function runSimple(words: readonly string[], state: State, context: Context): State[] {
  const { program, args } = invocationOf(words);
  if (program === "exit") return exitStatuses(args[0], state).map((passed) => ({ ...state, passed, exited: true }));
  if (program === "set") return [{ ...withOptions(state, args), passed: true }];
  if (program === "trap" && /\bexit\b/.test(args[0] ?? "")) {
    // The handler has the last word, so what runs before it no longer matters.
    const overrides = args[0] === "exit 0" && args.includes("EXIT");
    return (overrides ? [true] : [true, false]).map((passed) => ({ ...state, passed, exited: true }));
  }
  const script = inlineScript(program, args);
  const known = knownToPass(words);
  let statuses = known === undefined ? [true, false] : [known];
  if (script !== undefined) {
    const fresh = withOptions({ passed: true, exited: false, stopsOnError: false, pipefail: false }, args);
    statuses = statusesOf(script, fresh, context.depth + 1);
  }
  // `exec` replaces the shell, so nothing after it can hide a failure.
  return statuses.map((passed) =>
    program === "exec" ? { ...state, passed, exited: true } : finish(state, passed, context),
  );
}

function exitStatuses(argument: string | undefined, state: State): boolean[] {
  if (argument === undefined || argument === "$?") return [state.passed];
  return /^\d+$/.test(argument) ? [Number(argument) % 256 === 0] : [true, false];
}

function withOptions(state: State, args: readonly string[]): State {
  let { stopsOnError, pipefail } = state;
  for (const [index, arg] of args.entries()) {
    const named = args[index + 1];
    if (!/^[-+][a-z]+$/.test(arg)) continue;
    if (arg.includes("e") || named === "errexit") stopsOnError = arg.startsWith("-");
    if (named === "pipefail") pipefail = arg.startsWith("-");
  }
  return { ...state, stopsOnError, pipefail };
}

function finish(state: State, passed: boolean, context: Context): State {
  return { ...state, passed, exited: !passed && state.stopsOnError && !context.tested };
}
