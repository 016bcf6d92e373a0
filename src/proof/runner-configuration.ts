import { posix } from "node:path";

const runnerConfiguration = [
  /(?:^|\/)(?:vitest|jest|playwright|cypress|ava|karma|wdio|nyc|web-test-runner)(?:[.-][\w-]+)*[.-](?:conf|config|setup|workspace|projects)(?:\.\w+)+$/,
  /(?:^|\/)(?:setupTests|test-setup|jest-e2e|jasmine)\.\w+$/,
  /(?:^|\/)(?:\.(?:mocha|nyc|c8|tap|coverage)rc(?:\.\w+)?|mocha\.opts)$/,
  /(?:^|\/)(?:conftest\.py|\.?pytest\.(?:ini|toml)|tox\.(?:ini|toml)|noxfile\.py|(?:site|user)customize\.py)$/,
  // `python -m pytest` prefers the repository's own module of that name.
  /^(?:pytest|unittest)(?:\.py|\/__(?:init|main)__\.py)$/,
  /(?:^|\/)(?:\.cargo\/config(?:\.toml)?|nextest\.toml)$/,
  /(?:^|\/)(?:junit-platform\.properties|testng\.xml|\.mvn\/(?:maven|jvm)\.config|mvnw|gradlew)$/,
];

/** A checker's configuration matters only when a Verify command may run that checker. */
const checkers = [
  { file: /^tsconfig(?:\..+)?\.json$/, command: /\b(?:tsc|type-?check|check|build)\b/ },
  { file: /^(?:\.eslint(?:rc.*|ignore)|eslint\.config\.\w+|biome\.jsonc?)$/, command: /lint\b|\b(?:biome|check)\b/ },
  { file: /^(?:\.?mypy\.ini|pyrightconfig\.json)$/, command: /\b(?:mypy|pyright|type-?check|check)\b/ },
  { file: /^(?:\.?ruff\.toml|\.flake8|\.?pylintrc)$/, command: /lint\b|\b(?:ruff|flake8|check)\b/ },
  { file: /^(?:\.golangci\.\w+|\.?clippy\.toml)$/, command: /lint\b|\bclippy\b/ },
];

/** Whether the whole file decides which tests or checks run, or how. */
export function isRunnerConfiguration(path: string, commands: string[]): boolean {
  const name = posix.basename(path);
  return (
    runnerConfiguration.some((pattern) => pattern.test(path)) ||
    checkers.some(({ file, command }) => file.test(name) && commands.some((text) => command.test(text)))
  );
}
