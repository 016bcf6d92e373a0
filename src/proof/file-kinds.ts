import { posix } from "node:path";
import { callsIn, type ProgramCall } from "../plan/shell/parse.ts";

const namedAsTest = [
  /[._-](?:test|spec|cy)(?:-d)?\.[cm]?[jt]sx?$/,
  /(?:^|\/)test\.[cm]?[jt]sx?$/,
  /(?:^|\/)(?:test_[^/]*|[^/]*_test|tests?)\.py$/,
  /_test\.go$/,
  /(?:^|\/|_)tests?\.rs$/,
  /^(?!(?:.*\/)?src\/main\/)(?:.*\/)?(?:Test[A-Z]\w*|\w*[a-z0-9](?:Tests?|TestCase|IT))\.java$/,
  /(?:_spec|_test)\.rb$/,
  /\w(?:Tests?|Facts|Specs?)\.(?:cs|php)$/,
];
const testFolder = /(?:^|\/)(?:[Tt]ests?|[\w.]+\.\w*Tests|__tests__|e2e|cypress|src\/(?:[a-z]+Test|testFixtures))\//;
// These folders as often hold specifications or data, so only their code counts.
const codeInSpecFolder = /(?:^|\/)specs?\/.*\.(?:[cm]?[jt]sx?|py|rb)$/;
const testData = /(?:^|\/)(?:__snapshots__|__mocks__|__fixtures__|testdata)\/|\.(?:snap|snapshot|golden|ambr)$/;

/** A test, or a helper, fixture or snapshot that exists for tests alone. */
export function isTestFile(path: string): boolean {
  if (/(?:^|\/)README[^/]*$/i.test(path)) return false;
  return isNamedAsTest(path) || [testFolder, codeInSpecFolder, testData].some((pattern) => pattern.test(path));
}

/** Whether test runners find the file by its name alone. */
export function isNamedAsTest(path: string): boolean {
  return namedAsTest.some((pattern) => pattern.test(path));
}

const runnerConfiguration = [
  /(?:^|\/)(?:vitest|jest|playwright|cypress|ava|karma|wdio|nyc|web-test-runner)(?:[.-][\w-]+)*[.-](?:conf|config|setup|workspace|projects)(?:\.\w+)+$/,
  /(?:^|\/)(?:setupTests|test-setup|jest-e2e|jasmine)\.\w+$/,
  /(?:^|\/)(?:\.(?:mocha|nyc|c8|tap|coverage)rc(?:\.\w+)?|mocha\.opts)$/,
  /(?:^|\/)(?:conftest\.py|\.?pytest\.(?:ini|toml)|tox\.(?:ini|toml)|noxfile\.py|(?:site|user)customize\.py)$/,
  // `python -m pytest` prefers the repository's own module of that name.
  /^(?:pytest|unittest)(?:\.py|\/__(?:init|main)__\.py)$/,
  /(?:^|\/)(?:\.cargo\/config(?:\.toml)?|nextest\.toml)$/,
  /(?:^|\/)(?:junit-platform\.properties|testng\.xml|\.mvn\/(?:maven|jvm)\.config|mvnw|gradlew)$/,
  /(?:^|\/)(?:\.rspec|phpunit(?:\.dist)?\.xml(?:\.dist)?|xunit\.runner\.json|[^/]*\.runsettings)$/,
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

/** GitHub runs these with the repository's secrets as soon as they are pushed, so the app never pushes one. */
export function isWorkflow(path: string): boolean {
  return /^\.github\/workflows(?:\/|$)/i.test(path);
}

const lockFiles = [
  "package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock",
  "poetry.lock uv.lock pdm.lock pylock.toml Pipfile.lock",
  "go.sum go.work.sum Cargo.lock gradle.lockfile Gemfile.lock composer.lock",
].flatMap((names) => names.split(" "));

export function isLockFile(path: string): boolean {
  return lockFiles.includes(posix.basename(path));
}

const interpreter = /^(?:(?:ba|z|da)?sh|source|\.|node|tsx|ts-node|bun|deno|python[\d.]*|ruby|perl|pwsh)$/;
const packageRunner = /^(?:exec|npx|uv|poetry|pipenv|run)$/;
const optionWithFile = /^(?:--config|--require|--import|--rcfile|--project|-c)$/;

/** The files that the commands execute or take their configuration from, not those that they merely check. */
export function filesRunBy(commands: string[]): string[] {
  return commands.flatMap((command) => {
    let folder = ".";
    return callsIn(command).flatMap((call) => {
      if (call.program === "cd") folder = posix.join(folder, call.args[0] ?? ".");
      return filesOf(call).map((file) => posix.join(folder, file));
    });
  });
}

function filesOf({ path, args }: ProgramCall): string[] {
  const words = [path, ...args].flatMap((word) => /^(--[\w-]+)=(.*)/.exec(word)?.slice(1) ?? word);
  const [program = "", ...rest] = words.slice(words.findIndex((word) => !packageRunner.test(word)));
  const configured = rest.filter((_, index) => optionWithFile.test(rest[index - 1] ?? ""));
  if (!interpreter.test(posix.basename(program))) return program.includes("/") ? [program, ...configured] : configured;
  if (rest[0] === "-m") return [`${rest[1]?.replaceAll(".", "/")}.py`, ...configured];
  const script = rest.find((word) => !word.startsWith("-") && /[./]/.test(word) && !configured.includes(word));
  return script === undefined ? configured : [script, ...configured];
}
