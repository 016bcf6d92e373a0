type RootFiles = { has(name: string): boolean; names: readonly string[] };

/**
 * The commands that install a repository's dependencies, from the lock files among `paths`, which are relative to
 * its root. Later commands have no network, so these also fetch a missing package manager, into the workspace's home.
 */
export function detectSetup(paths: readonly string[]): string[] {
  const names = paths.filter((path) => !path.includes("/"));
  const root = { names, has: (name: string) => names.includes(name) };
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
function javascript({ has }: RootFiles): string[] {
  if (has("pnpm-lock.yaml")) return [unlessInstalled("pnpm", corepack("pnpm")), "pnpm install --frozen-lockfile"];
  // An installed yarn is normally version 1, which refuses a project that asks for a later one.
  if (has("yarn.lock") && has(".yarnrc.yml")) return [corepack("yarn"), "yarn install --immutable"];
  if (has("yarn.lock")) return [unlessInstalled("yarn", corepack("yarn")), "yarn install --frozen-lockfile"];
  if (has("bun.lock") || has("bun.lockb")) {
    return [unlessInstalled("bun", "npm install --global --prefix ~/.local bun"), "bun install --frozen-lockfile"];
  }
  return has("package-lock.json") || has("npm-shrinkwrap.json") ? ["npm ci --no-audit --no-fund"] : [];
}

/** Each of these fills `.venv`, whose `bin` is first on every command's PATH. */
function python({ has, names }: RootFiles): string[] {
  if (has("uv.lock")) return [pythonTool("uv"), "uv sync --frozen"];
  if (has("poetry.lock")) {
    return [pythonTool("poetry"), "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction"];
  }
  if (has("Pipfile.lock")) return [pythonTool("pipenv"), "PIPENV_VENV_IN_PROJECT=1 pipenv sync --dev"];
  // The narrow pattern also keeps a file's name from meaning anything to the shell.
  const requirements = names.filter((name) => /^requirements[\w.-]*\.txt$/.test(name)).sort();
  if (requirements.length === 0) return [];
  return ["python3 -m venv .venv", `.venv/bin/pip install ${requirements.map((name) => `-r ${name}`).join(" ")}`];
}

/** Maven and Gradle pin versions in the build file, and fetch a test runner only when tests run. */
function java({ has }: RootFiles): string[] {
  if (has("pom.xml")) {
    return [`${has("mvnw") ? "./mvnw" : "mvn"} --batch-mode -Dmaven.test.failure.ignore=true package`];
  }
  if (!["build", "settings"].some((name) => has(`${name}.gradle`) || has(`${name}.gradle.kts`))) return [];
  const script = '"$TMPDIR/setup.gradle"';
  const tolerateFailures = `echo 'allprojects { tasks.withType(Test).configureEach { ignoreFailures = true } }'`;
  const gradle = has("gradlew") ? "./gradlew" : "gradle";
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
