import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { commandsOf } from "../../src/jobs/learn-setup.ts";
import { declaredInputs } from "../../src/project/install-inputs.ts";
import { filesToRead, learnSetup } from "../../src/project/setup.ts";

function learn(files: Record<string, unknown>, settings = {}) {
  const paths = Object.keys(files);
  const textOf = (path: string, content) =>
    typeof content === "string" ? content : path.endsWith(".json") ? JSON.stringify(content) : stringify(content);
  const texts = Object.fromEntries(filesToRead(paths).map((path) => [path, textOf(path, files[path])]));
  const setup = learnSetup({ paths, texts }, { setup: null, services: [], ...settings });
  // Without the commands that only get a package manager.
  const own = commandsOf(setup).filter((command) => !/--global|--version|-m venv/.test(command));
  const ranges = Object.fromEntries(setup.tools.map(({ name, ranges }) => [name, ranges]));
  return { ...setup, all: commandsOf(setup).join("\n"), own, ranges };
}

const node = { devDependencies: { mocha: "*" }, scripts: { test: "mocha" } };
const npmInstall = "npm install --no-audit --no-fund";
const npmCi = "npm ci --no-audit --no-fund";
const buildSystem = '[build-system]\nrequires = ["hatchling"]\n';
const pyproject = `${buildSystem}[project]\nname = "a"\n[project.optional-dependencies]\ndev = ["x"]\ntests = ["y"]\n`;

describe("without CI, the manifests tell", () => {
  // biome-ignore format: one row for each layout
  test.each([
    ["npm", { "package.json": node, "package-lock.json": "" }, [npmCi], "npm test"],
    ["npm with no lock file", { "package.json": node }, [npmInstall], "npm test"],
    ["npm with no dependency", { "package.json": { scripts: node.scripts } }, [], "npm test"],
    ["pnpm beside a stray lock file", { "package.json": node, "pnpm-lock.yaml": "", "package-lock.json": "" }, ["pnpm install"], "pnpm test"],
    ["Yarn 1", { "package.json": node, "yarn.lock": "" }, ["yarn install --frozen-lockfile"], "yarn test"],
    ["Yarn 4", { "package.json": { ...node, packageManager: "yarn@4.4.1" } }, ["yarn install"], "yarn test"],
    ["Bun", { "package.json": node, "bun.lock": "" }, ["bun install"], "bun run test"],
    ["a workspace", { "package.json": { ...node, workspaces: ["packages/*"] }, "packages/a/package.json": node }, [npmInstall], "npm test"],
    ["pip", { "pyproject.toml": pyproject, "tests/test_a.py": "" }, ["pip install -e '.[tests]'", "pip install pytest"], "python -m pytest"],
    ["requirements beside a package", { "setup.py": "", "requirements-dev.txt": "", "requirements-docs.txt": "", "tox.ini": "[testenv]\ndeps =\n  mock>=2\n  py27: six\n", "test_a.py": "" }, ["pip install -r requirements-dev.txt", "pip install -e .", "pip install pytest 'mock>=2'"], "python -m pytest"],
    ["an application with dependency groups", { "pyproject.toml": '[project]\ndependencies = ["a>1"]\n[dependency-groups]\nbase = ["b"]\ntest = ["c", { include-group = "base" }]\n' }, ["pip install 'a>1' c b"], undefined],
    ["uv", { "pyproject.toml": pyproject, "uv.lock": "" }, ["uv sync --frozen --extra tests"], "python -m pytest"],
    ["Poetry with no lock file", { "pyproject.toml": "[tool.poetry]\n" }, ["poetry install --no-interaction"], "python -m pytest"],
    ["Pipenv", { Pipfile: "", "Pipfile.lock": "" }, ["pipenv sync --dev"], "python -m pytest"],
    ["Go", { "go.mod": "go 1.22" }, ["go mod download", "go test -exec true ./..."], "go test ./..."],
    ["Cargo", { "Cargo.toml": "", "crates/a/Cargo.toml": "" }, ["cargo fetch", "cargo test --workspace --no-run"], "cargo test --workspace"],
    ["Maven", { "pom.xml": "", mvnw: "" }, [expect.stringMatching(/^\.\/mvnw .*#noSuchTest/)], "./mvnw --batch-mode --offline test"],
    ["Gradle", { "build.gradle.kts": "" }, [expect.stringContaining('excludeTestsMatching "*"')], "gradle --no-daemon --offline test"],
    ["Bundler", { Gemfile: "", "spec/a_spec.rb": "" }, ["bundle install"], "bundle exec rspec"],
    ["Composer", { "composer.json": {} }, ["composer install --no-interaction --no-progress"], "vendor/bin/phpunit"],
    [".NET", { "My App.sln": "", "src/A/A.csproj": "" }, ["dotnet restore 'My App.sln'"], "dotnet test 'My App.sln' --no-restore"],
    ["a damaged manifest", { "package.json": '{ "dependencies": ' }, [npmInstall], undefined],
    ["nothing", { "README.md": "", "docs/requirements.txt": "", "examples/a/package.json": node }, [], undefined],
  ])("%s", (_, files, commands, testCommand) => {
    const { own, tests } = learn(files);
    expect([own, tests[0]]).toEqual([commands, testCommand]);
  });

  test("nested projects are installed where they are, and a folder's name stays a name", () => {
    const { own, tests, source } = learn({ "back end;id/package.json": node, "web/package.json": node });
    expect(own).toEqual([`cd 'back end;id' && ${npmInstall}`, `cd web && ${npmInstall}`]);
    expect([tests[1], source]).toEqual(["cd web && npm test", "back end;id/package.json and web/package.json"]);
  });

  test("a package manager is installed in the version that the project names", () => {
    const { all, ranges } = learn({ "package.json": { ...node, packageManager: "pnpm@11.3.0+sha512.ab" } });
    expect([all, ranges]).toEqual([expect.stringContaining(" pnpm@11.3.0\n"), { node: [">=22.13"] }]);
  });
});

const CI = ".github/workflows/ci.yml";
const expression = (text: string) => `\${{ ${text} }}`;
const job = (steps: unknown[], more = {}) => ({
  "runs-on": "ubuntu-latest",
  steps: steps.map((step) => (typeof step === "string" ? { run: step } : step)),
  ...more,
});
const workflow = (jobs: object, on = "pull_request") => ({ on, jobs });
const withCi = (steps: unknown[], more = {}, files = {}) =>
  learn({ "package.json": node, [CI]: workflow({ test: job(steps, more) }), ...files });

describe("CI's steps before its tests", () => {
  test("are the setup: installs are shared, and the rest runs each time and may fail", () => {
    const { install, build, source } = withCi(["npm ci\nnpm run generate && npm test\nnpm run after"]);
    expect(install).toMatchObject([{ command: "npm ci", mayFail: false }]);
    expect([build, source]).toMatchObject([[{ command: "npm run generate", mayFail: true }], CI]);
  });

  test.each([
    ["a secret in its script", `./fetch ${expression("secrets.KEY")}`],
    ["a secret in its variables", { run: "./fetch", env: { KEY: expression("secrets.KEY") } }],
    ["the job's token", { run: "./fetch", env: { KEY: expression("github.token") } }],
    ["text from a pull request", `./fetch ${expression("github.head_ref")}`],
    ["another step's output", `./fetch ${expression("steps.a.outputs.b")}`],
    ["a publication", "npm publish"],
    ["a deployment", "./scripts/deploy.sh"],
    ["root", "sudo make install"],
    ["a container", "docker compose up -d"],
    ["a linter", "npm run test:lint"],
    ["another system", { run: "./fetch", if: "runner.os == 'Windows'" }],
    ["another event", { run: "./fetch", if: expression("github.event_name == 'push'") }],
    ["another shell", { run: "./fetch", shell: "pwsh" }],
    ["only output", 'echo "Node $(node -v)"'],
    ["a package manager's own install", "npm i -g corepack && corepack enable"],
  ])("leave out a step with %s", (_, step) => {
    expect(withCi(["npm ci", step, "npm test"]).all).toBe("npm ci");
  });

  test.each([
    { run: "npm test", env: { TOKEN: expression("secrets.GITHUB_TOKEN") } },
    { name: "Run unit tests", run: "./ci/all" },
    ...[
      "npx playwright test",
      "xvfb-run -a pytest",
      "php artisan test",
      "python setup.py test",
      "npm t",
      "npm run unit",
    ],
  ])("end at %j", (step) => {
    expect(withCi(["npm ci", step, "./push-site", "npm test"]).all).toBe("npm ci");
  });

  test.each([
    ...["npm run build:types", "pnpm --filter docs... build", "make test-setup", "npm --prefix web ci"],
    ...["npm run build:release", "cmake --build . --config release", "mkdir -p test"],
  ])("keep %j", (step) => {
    expect(withCi(["npm ci", step, "./next", "npm test"]).own).toEqual(["npm ci", step, "./next"]);
  });

  test.each(["cat > .env <<EOF\nA=1\nEOF", "./get /tmp/a.tgz\ntar xf /tmp/a.tgz"])("keep %j whole", (step) => {
    expect(withCi(["npm ci", step, "npm test"]).own).toEqual(["npm ci", `set -e\n${step}`]);
  });

  test("put Python packages into the one virtual environment, with the tests' extra", () => {
    const ownVenv = ["python -m venv venv\nsource venv/bin/activate\npip install -e .[tests]", "pytest"];
    expect(withCi(ownVenv, {}, { "pyproject.toml": pyproject }).all).toBe(
      "python3 -m venv .venv\npip install -e .[tests]",
    );
    const { own } = withCi(
      ["uv sync", "uv run --extra tests pytest"],
      {},
      { "pyproject.toml": pyproject, "uv.lock": "" },
    );
    expect(own).toEqual(["uv sync --frozen --extra tests"]);
  });

  test("name what needed root", () => {
    expect(withCi(["sudo apt-get install libvips", "npm test"]).leftOut).toEqual(["sudo apt-get install libvips"]);
  });

  test("fall back on the manifest where the install itself needs a secret", () => {
    const steps = [{ run: "npm ci", env: { TOKEN: expression("secrets.NPM") } }, "npm test"];
    expect(withCi(steps).own).toEqual([npmInstall]);
  });

  test("leave out what only some rows of the matrix do, and allow each version of its Linux rows", () => {
    const matrix = { os: ["ubuntu", "windows"], node: [20, "22.x"], include: [{ os: "macos", node: 24 }] };
    const steps = [
      { uses: "actions/setup-node@v4", with: { "node-version": expression("matrix.node") } },
      { run: "npm ci", if: "steps.cache.outputs.cache-hit != 'true'" },
      `npm install types@${expression("matrix.node")}`,
      `./prepare ${expression("matrix.os")}`,
      "npm test",
    ];
    const { own, ranges } = withCi(steps, { "runs-on": expression("matrix.os"), strategy: { matrix } });
    expect([own, ranges]).toEqual([["npm ci", "./prepare ubuntu"], { node: ["^20 || ^22"] }]);
  });

  test("keep their folder, variables and shell state", () => {
    const files = { "package.json": {}, "api/package.json": node, "api/package-lock.json": "" };
    const more = { defaults: { run: { "working-directory": "./api" } }, env: { MODE: "ci" } };
    const { own, install, tests } = withCi(["npm ci", "cd db\nexport A=1\n./seed", "npm test"], more, files);
    expect(own).toEqual(["cd api && npm ci", "cd api && cd db && export A=1 && ./seed"]);
    expect([install[0].env, tests]).toEqual([{ MODE: "ci" }, ["cd api && npm test"]]);
  });

  test("include those of the repository's own actions", () => {
    const action = {
      inputs: { what: { default: "all" } },
      runs: { steps: [{ run: `./get ${expression("inputs.what")}` }] },
    };
    const files = { ".github/actions/setup/action.yml": action };
    expect(withCi(["npm ci", { uses: "./.github/actions/setup" }, "npm test"], {}, files).own).toEqual([
      "npm ci",
      "./get all",
    ]);
  });

  test("install a Python package so that tests see its edits", () => {
    const files = { "pyproject.toml": pyproject };
    expect(withCi(["pip install --user .[dev]", "pytest"], {}, files).own).toEqual(["pip install -e .[dev]"]);
  });

  test("tell which of the manifests matter", () => {
    const files = { Gemfile: "", "package-lock.json": "" };
    expect(withCi([{ uses: "ruby/setup-ruby@v1" }, "bundle exec rake"], {}, files).own).toEqual(["bundle install"]);
  });

  test("come from the main test job, and not from a release or a job that tests another's files", () => {
    const packed = job([{ uses: "actions/download-artifact@v4" }, "./unpack", "npm test"]);
    const { own } = learn({
      "package.json": node,
      ".github/workflows/a.yml": workflow({ test: job(["./nightly", "npm test"]) }, "schedule"),
      [CI]: workflow({ e2e: job(["./browsers", "npm test"]), "test-dist": packed, build: job(["npm ci", "npm test"]) }),
    });
    expect(own).toEqual(["npm ci"]);
  });

  test("give way to copilot-setup-steps.yml, and that to the setting", () => {
    const forAgents = workflow({ "copilot-setup-steps": job(["npm install", "./tools"]) }, "workflow_dispatch");
    const files = {
      "package.json": node,
      [CI]: workflow({ test: job(["npm ci", "npm test"]) }),
      ".github/workflows/copilot-setup-steps.yml": forAgents,
    };
    expect(learn(files).own).toEqual(["npm install", "./tools"]);
    expect(learn(files, { setup: ["./mine"] })).toMatchObject({ own: ["./mine"], source: "setup" });
  });

  test("are ignored in a workflow that cannot be read", () => {
    for (const text of ["jobs: [", "on: &a [*a]\njobs: {}"]) {
      expect(learn({ "package.json": node, [CI]: text }).own).toEqual([npmInstall]);
    }
  });

  test("tell of services, with the line that starts each, and of history", () => {
    const services = {
      db: { image: "postgres:16", env: { POSTGRES_DB: "shop" }, ports: ["5433:5432"] },
      es: { image: "elastic/search:8" },
    };
    const setup = withCi([{ uses: "actions/checkout@v4", with: { "fetch-depth": 0 } }, "npm test"], { services });
    expect(setup.services).toEqual([
      { name: "postgres", command: expect.stringMatching(/^initdb .*-p 5433 .*shop$/) },
      { name: "search", command: null },
    ]);
    expect([setup.wantsHistory, withCi(["npm test"]).wantsHistory]).toEqual([true, false]);
    expect(learn({}, { services: [setup.services[0].command] }).ranges).toEqual({ postgres: [] });
  });
});

// biome-ignore format: one row for each file
test.each([
  [{ "package.json": { engines: { node: ">=18" } }, ".nvmrc": "# LTS\r\nv22.4.0\r\n" }, { node: ["^22.4.0", ">=18"] }],
  [{ "package.json": { engines: { node: ">=22" } }, ".node-version": "20" }, { node: ["^20"] }],
  [{ "package.json": {}, ".tool-versions": "ruby 3.3.0\nnodejs 24.1.0\n" }, { node: ["^24.1.0"] }],
  [{ "package.json": {}, "mise.toml": '[tools]\nnode = "22"\n' }, { node: ["^22"] }],
  [{ "package.json": {}, ".nvmrc": "lts/jod" }, { node: ["^22"] }],
  [{ "package.json": {}, ".nvmrc": "$(id)" }, {}],
  [{ "pyproject.toml": 'requires-python = ">=3.9,!=3.9.1,<4"', ".python-version": "3.12" }, { python: ["~3.12", expect.stringMatching(/^>=3\.9 +<4$/)] }],
  [{ "pyproject.toml": 'requires-python = "~=3.10"' }, { python: ["^3.10"] }],
  [{ "go.mod": "module a\n\ngo 1.25.0\n" }, { go: [">=1.25.0"] }],
  [{ "Cargo.toml": 'rust-version = "1.80"', "rust-toolchain.toml": 'channel = "nightly"' }, { rust: [">=1.80"], cc: [] }],
  [{ "pom.xml": "<maven.compiler.release>21</maven.compiler.release>" }, { java: [">=21"], maven: [] }],
  [{ "a.sln": "", "global.json": { sdk: { version: "8.0.100" } } }, { dotnet: ["^8"] }],
])("%j asks for %j", (files, ranges) => {
  expect(learn(files).ranges).toEqual(ranges);
});

describe("an install", () => {
  const withScripts = (scripts: object) => ({ ...node, scripts });

  test.each([
    ["a plain one", { "package.json": withScripts({ prepare: "husky || true" }) }, {}, "declared"],
    ["the setting's plain one", { "package.json": node }, { setup: ["npm ci", "npm run build"] }, "declared"],
    ["a script of the project's", { "package.json": node }, { setup: ["./bootstrap"] }, "all"],
    ["a copy of a Python package", { "setup.py": "" }, { setup: ["pip install ."] }, "all"],
    ["a copy of a folder", { "setup.py": "" }, { setup: ["pip install libs/core/"] }, "all"],
    ["a folder among the requirements", { "requirements.txt": "six\n./libs/core\n" }, {}, "all"],
    ["an editable one", { "requirements.txt": "-e ./libs/core\n" }, {}, "declared"],
    [
      "a folder in pyproject.toml",
      { "pyproject.toml": '[tool.poetry.dependencies]\ncore = { path = "c" }' },
      {},
      "all",
    ],
    ["a compiled Python package", { "setup.py": "ext_modules=[]" }, {}, "all"],
    ["a dependency on a folder", { "package.json": { dependencies: { a: "file:./a" } } }, {}, "all"],
  ])("that is %s has the inputs: %s", (_, files, settings, inputs) => {
    expect(learn(files, settings).inputs).toBe(inputs);
  });

  test("is shared without what the package's own script built, and that script runs again", () => {
    const { inputs, install, build } = learn({ "package.json": withScripts({ prepare: "tsc" }) });
    expect([inputs, install.at(-1).command]).toEqual(["declared", expect.stringMatching(/^git clean /)]);
    expect(build).toMatchObject([{ command: "npm run prepare" }]);
  });

  test("runs the scripts of its workspaces again, and no example's", () => {
    const member = withScripts({ postinstall: "generate" });
    const root = { ...node, workspaces: ["packages/*"] };
    const { build } = learn({
      "package.json": root,
      "packages/a/package.json": member,
      "examples/b/package.json": member,
    });
    expect(build).toMatchObject([{ command: "cd packages/a && npm run postinstall" }]);
  });

  test("declares manifests, lock files, settings and the files that it names", () => {
    const inputs = ["a/package.json", "uv.lock", ".npmrc", "patches/a.diff", ".yarn/releases/y.cjs", "ci/pins.txt"];
    const isInput = declaredInputs(["pip install -r ci/pins.txt"]);
    expect([...inputs, "src/a.js", "tsconfig.json", "README.md"].filter(isInput)).toEqual(inputs);
  });
});
