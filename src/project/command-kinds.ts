import type { SyntaxNode } from "unbash";
import { callsIn, type ProgramCall, parseShell } from "../plan/shell/parse.ts";

/**
 * What a command is for, judged by its words.
 * - `install` fetches dependencies, and `configure` only changes a package manager's settings.
 * - `outside` needs root, a container engine or an account, or publishes.
 * - `needless` prints, lints, compiles what the tests compile anyway, or gets a tool that the app gets itself.
 */
export type CommandKind = "outside" | "test" | "other" | "install" | "configure" | "needless";

const any = (...patterns: string[]): RegExp => new RegExp(`^(?:${patterns.join("|")})(?: |$)`);

const flags = String.raw`(?: -\S+)*`;
const packageScript = "(?:npm|pnpm|yarn|bun|deno|turbo|nx|lerna|make|just|task|rake|composer|hatch|pdm|poe|mise)";
const javaBuild = "(?:mvnw?|gradlew?)";

/** The first that matches counts. */
const kinds: [CommandKind, RegExp][] = [
  ["outside", any("apt(?:-get)?|brew|choco|docker(?:-compose)?|podman|gh|rustup|twine|codecov|coveralls|git push")],
  [
    "needless",
    any(
      "corepack|(?:virtual|v)env (?!\\.venv$)\\S+$|uv (?:venv|python)|uv sync(?: --(?:frozen|locked|dev))*$|ls|pwd|which|env|printenv|true|\\[|test",
      String.raw`\S+ (?:--version|-[vV]|version|env|list|freeze|--info)$`,
      String.raw`npm (?:i|install)${flags}(?: (?:npm|pnpm|yarn|bun|corepack)(?:@\S+)?)+${flags}$`,
      String.raw`(?:pip[x3]?|uv tool) install${flags}(?: (?:pip|uv|poetry|pipenv|[tn]ox[\w-]*)(?:[=<>~]\S+)?)+${flags}$`,
    ),
  ],
  [
    "install",
    any(
      `npm (?:ci|i|install|clean-install)|(?:pnpm|bun) (?:i|install|ci|fetch)|yarn install|yarn${flags}$`,
      "(?:pip[x3]?|uv pip|uv tool|poetry|pipenv|pdm) (?:install|sync)|uv sync|venv",
      String.raw`go mod download|go install \S+@\S+|cargo fetch|bundle install|bundle$|gem install`,
      "composer (?:install|update)|dotnet (?:tool )?restore",
    ),
  ],
  ["configure", any("(?:npm|pnpm|yarn|pip3?|poetry|bundle|composer|git) config|cd")],
  // Whatever else their names say, as in `build:types`, `make test-setup` or `npm --prefix web ci`.
  [
    "other",
    any(
      String.raw`${packageScript} (?:.* )?(?:(?:build|compile|generate)(?!\S*docs?\b)\S*|\S*(?:setup|prepare|install)\S*)$`,
      String.raw`cmake|npm --prefix[ =]\S+ ci`,
    ),
  ],
  ["outside", /(?:^|[ :/-])(?:publish|deploy|release|upload|login)\b(?<!--release)/],
  [
    "needless",
    /(?:^|[ :/_-])(?:\w*lint\w*|format|fmt|prettier|biome|types?|type-?check|tsc --noEmit|mypy|pyright|ruff|flake8|black|rubocop|phpstan|pre-commit|clippy|audit|docs?)(?:[ :._-]|$)/,
  ],
  [
    "test",
    any(
      String.raw`vitest|jest|mocha|ava|tap|c8|nyc|pytest|py\.test|unittest|coverage run|[tn]ox|rspec|phpunit|pest`,
      "gotestsum|ctest|rake$|karma|cypress run|npm t|node .*--test|cargo .*(?:test|llvm-cov|tarpaulin)",
      String.raw`(?!mkdir|cp|mv|rm|createdb)\S+ (?:\S+ )?test`,
      String.raw`${packageScript} (?:.* )?(?:\S*(?:(?<!la)tests?|specs?|unit|cov(?:er(?:age)?)?|jest|phpunit)(?:[:_-]\S*)?|ci)`,
      `${javaBuild} (?!.*(?:skipTests|-x test))(?:.* )?(?:test|verify|package|install|check|build)`,
      String.raw`\S*tests?\S*\.(?:sh|py|js)|make check`,
    ),
  ],
  ["needless", any(`cargo|go (?:build|vet|get|mod)|${javaBuild}|dotnet build|${packageScript} (?:run )?check\\S*`)],
];

/** These only find the program that follows them. */
const runner =
  /^(?:python[\d.]* -m |(?:python[\d.]*|bash|sh) (?=[^-])|(?:npx|xvfb-run) (?:-\S+ )*|(?:poetry|pipenv|pdm) run |(?:bundle|pnpm|composer) exec |uvx? (?:run )?(?:--(?:(?:only-)?group|extra|with|python) \S+ |-\S+ )*(?!sync|pip|tool|venv|python (?:install|pin)))/;

/** A call in one spelling: `uv run python -m pytest -q` is `pytest -q`. */
export function spelled({ program, args }: ProgramCall): string {
  return [program, ...args].join(" ").slice(0, 500).replace(runner, "").replace(runner, "").replace(/^\.\//, "");
}

const precedence: CommandKind[] = ["outside", "test", "other", "install", "configure"];

/** A command with several calls is of the kind that needs the most care. */
export function kindOf(command: string): CommandKind {
  if (/(?:^|[\s;&|(])sudo\s/.test(command)) return "outside";
  const calls = callsIn(command);
  const found = calls.map((call): CommandKind => {
    if (/^(?:echo|printf|cat)$/.test(call.program)) return /[^&]>[^&]/.test(command) ? "other" : "needless";
    return kinds.find(([, pattern]) => pattern.test(spelled(call)))?.[0] ?? "other";
  });
  return precedence.find((kind) => found.includes(kind)) ?? (calls.length > 0 ? "needless" : "other");
}

/** A script's commands, each able to run alone: those that only change the shell's state go before each later one. */
export function commandsOf(script: string): string[] {
  const parts = (parseShell(script)?.commands ?? []).flatMap((statement): SyntaxNode[] => {
    const { command, background } = statement;
    const isChain = !background && command.type === "AndOr" && command.operators.every((each) => each === "&&");
    return isChain ? [...command.commands] : [background ? statement : command];
  });
  // A here-document lies outside its command, and temporary files end with each command.
  if (/<<[^<]|\/tmp\b|RUNNER_TEMP|mktemp/.test(script)) return [`set -e\n${script.trim()}`];
  const state: string[] = [];
  return parts.flatMap((part) => {
    const line = script.slice(part.pos, part.end).replace(/\s*\\\n\s*/g, " ");
    if (/^set [+-]/.test(line)) return [];
    const setsState = part.type === "Command" && /^(?:cd|export|source|\.|)$/.test(part.name?.value ?? "");
    if (!setsState) return [...state, line].join(" && ");
    // The app's own virtual environment is on the PATH already.
    if (!/^(?:source|\.) (?:\S*\/bin\/activate|"?\$\w+"?)$/.test(line)) state.push(line);
    return [];
  });
}
