import { posix } from "node:path";
import { callsIn } from "./parse.ts";

const names = (list: string): Set<string> => new Set(list.trim().split(/\s+/));

/** Programs whose whole job is to build, test or lint. */
const CHECKERS = names(`
  vitest jest mocha ava tap uvu jasmine karma playwright cypress tsc tsgo vue-tsc svelte-check eslint biome oxlint
  prettier stylelint standard xo webpack rollup esbuild tsup turbo nx
  pytest py.test unittest doctest tox nox mypy pyright ruff flake8 pylint black compileall py_compile sphinx-build
  golangci-lint staticcheck gofmt gotestsum rustc rustfmt
  mvn mvnw gradle gradlew ant sbt javac kotlinc
  make gmake cmake ctest ninja meson bazel bazelisk just task rake gcc g++ cc clang clang++ xcodebuild msbuild
  rspec rubocop phpunit pest phpstan psalm phpcs bats prove shellcheck hadolint actionlint yamllint markdownlint
  markdownlint-cli2 pre-commit
`);

/** Programs that only look at files: `grep test src` and `ls build` name a check without running one. */
const INSPECTORS = names(`
  test [ [[ echo printf cat ls grep egrep rg find head tail wc diff cmp stat file sed awk jq git cd mkdir touch rm cp mv
  tee sort curl wget which command type for export
`);

const CHECK_WORD =
  /(?:^|[^a-z])(?:tests?|specs?|e2e|smoke|build|compile|lint|(?:type|self)?checks?|verify|validate|vet|clippy|nextest|fmt|analy[sz]e|coverage|(?:run|unit|self)tests?)(?![a-z])/i;

/** Whether the command appears to build, test or lint the project. A guess from names, good only for a warning. */
export function runsProjectCheck(command: string): boolean {
  return callsIn(command).some(({ program, path, args }) => {
    if (INSPECTORS.has(path) || args.some((arg) => /^(?:--version|--help|install|add)$/.test(arg))) return false;
    if (program === "npm" && (args[0] === "t" || args[0] === "run")) return true;
    // An argument with spaces is a message or an inline program, where "test" is just a word.
    return [path, ...args.filter((arg) => !/[\s(]/.test(arg))].some(
      (word) => CHECKERS.has(posix.basename(word)) || CHECK_WORD.test(word),
    );
  });
}
