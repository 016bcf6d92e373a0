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
      "corepack|venv \\.venv|uv (?:venv|python)|ls|pwd|which|env|printenv|true|\\[|test",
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
  ["outside", /(?:^|[ :/])(?:publish|deploy|release|upload|login)\b/],
  [
    "needless",
    /(?:^|[ :/_-])(?:\w*lint\w*|format|fmt|prettier|biome|types?|type-?check|tsc --noEmit|mypy|pyright|ruff|flake8|black|rubocop|phpstan|pre-commit|clippy|audit|docs?)(?:[ :._-]|$)/,
  ],
  [
    "test",
    any(
      String.raw`vitest|jest|mocha|ava|tap|c8|nyc|pytest|py\.test|unittest|coverage run|[tn]ox|rspec|phpunit|pest`,
      "gotestsum|ctest|rake$|rails test|node .*--test|(?:go|dotnet) test|cargo .*(?:test|llvm-cov|tarpaulin)",
      String.raw`${packageScript} (?:.* )?(?:\S*(?:(?<!la)tests?|specs?|cov(?:er(?:age)?)?|jest|phpunit)(?:[:_-]\S*)?|ci)`,
      `${javaBuild} (?!.*(?:skipTests|-x test))(?:.* )?(?:test|verify|package|install|check|build)`,
      String.raw`\S*tests?\S*\.(?:sh|py|js)|\S*manage\.py test|make check`,
    ),
  ],
  ["needless", any(`cargo|go (?:build|vet|get|mod)|${javaBuild}|dotnet build|${packageScript} (?:run )?check\\S*`)],
];

/** These only find the program that follows them. */
const runner =
  /^(?:python[\d.]* -m |(?:python[\d.]*|bash|sh) (?=[^-])|npx (?:-\S+ )*|(?:poetry|pipenv|pdm) run |(?:bundle|pnpm|composer) exec |uvx? (?:run )?(?:--(?:(?:only-)?group|extra|with|python) \S+ |-\S+ )*(?!sync|pip|tool|venv|python (?:install|pin)))/;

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
  const state: string[] = [];
  return parts.flatMap((part) => {
    const line = script.slice(part.pos, part.end).replace(/\s*\\\n\s*/g, " ");
    if (/^set [+-]/.test(line)) return [];
    const setsState = part.type === "Command" && /^(?:cd|export|source|\.|)$/.test(part.name?.value ?? "");
    if (!setsState) return [...state, line].join(" && ");
    // The app's own virtual environment is on the PATH already.
    if (!/^(?:source|\.) (?:\S*\.venv\/bin\/activate|"?\$\w+"?)$/.test(line)) state.push(line);
    return [];
  });
}
