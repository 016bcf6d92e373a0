/**
 * The commands that install a repository's dependencies, from the lock files among `paths`, which are relative to
 * its root. Later commands have no network, so these also fetch a missing package manager, into the workspace's home.
 */
export function detectSetup(paths: readonly string[]): string[] {
  const root = new Set(paths.filter((path) => !path.includes("/")));
  const given = (lockFile: string, ...commands: string[]): string[] => (root.has(lockFile) ? commands : []);
  return [
    ...javascript(root),
    ...python(root),
    ...given("go.sum", "go mod download"),
    ...given("Cargo.lock", "cargo fetch --locked"),
    ...java(root),
    ...given("Gemfile.lock", "bundle config set --global path ~/.gems", "BUNDLE_FROZEN=true bundle install"),
    ...given("composer.lock", "composer install --no-interaction --no-progress"),
  ];
}

/** Where there are several lock files, npm's is usually the stray one. */
function javascript(root: ReadonlySet<string>): string[] {
  if (root.has("pnpm-lock.yaml")) return [unlessInstalled("pnpm", corepack("pnpm")), "pnpm install --frozen-lockfile"];
  // An installed yarn is normally version 1, which refuses a project that asks for a later one.
  if (root.has("yarn.lock") && root.has(".yarnrc.yml")) return [corepack("yarn"), "yarn install --immutable"];
  if (root.has("yarn.lock")) return [unlessInstalled("yarn", corepack("yarn")), "yarn install --frozen-lockfile"];
  if (root.has("bun.lock") || root.has("bun.lockb")) {
    return [unlessInstalled("bun", "npm install --global --prefix ~/.local bun"), "bun install --frozen-lockfile"];
  }
  return root.has("package-lock.json") || root.has("npm-shrinkwrap.json") ? ["npm ci --no-audit --no-fund"] : [];
}

/** Each of these fills `.venv`, whose `bin` is first on every command's PATH. */
function python(root: ReadonlySet<string>): string[] {
  if (root.has("uv.lock")) return [pythonTool("uv"), "uv sync --frozen"];
  if (root.has("poetry.lock")) {
    return [pythonTool("poetry"), "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction"];
  }
  if (root.has("Pipfile.lock")) return [pythonTool("pipenv"), "PIPENV_VENV_IN_PROJECT=1 pipenv sync --dev"];
  // The narrow pattern also keeps a file's name from meaning anything to the shell.
  const requirements = [...root].filter((name) => /^requirements[\w.-]*\.txt$/.test(name)).sort();
  if (requirements.length === 0) return [];
  return ["python3 -m venv .venv", `.venv/bin/pip install ${requirements.map((name) => `-r ${name}`).join(" ")}`];
}

/** Maven and Gradle pin versions in the build file, and fetch a test runner only when tests run. */
function java(root: ReadonlySet<string>): string[] {
  if (root.has("pom.xml")) {
    return [`${root.has("mvnw") ? "./mvnw" : "mvn"} --batch-mode -Dmaven.test.failure.ignore=true package`];
  }
  if (!["build", "settings"].some((name) => root.has(`${name}.gradle`) || root.has(`${name}.gradle.kts`))) return [];
  const script = '"$TMPDIR/setup.gradle"';
  const tolerateFailures = `echo 'allprojects { tasks.withType(Test).configureEach { ignoreFailures = true } }'`;
  const gradle = root.has("gradlew") ? "./gradlew" : "gradle";
  return [`${tolerateFailures} > ${script} && ${gradle} --no-daemon --init-script ${script} assemble test`];
}

function unlessInstalled(program: string, install: string): string {
  return `command -v ${program} || ${install}`;
}

function corepack(program: string): string {
  return `corepack enable --install-directory ~/.local/bin ${program}`;
}

function pythonTool(program: string): string {
  const venv = `~/.local/${program}`;
  const install = `python3 -m venv ${venv} && ${venv}/bin/pip install ${program}`;
  return unlessInstalled(program, `(${install} && ln -s ${venv}/bin/${program} ~/.local/bin)`);
}
