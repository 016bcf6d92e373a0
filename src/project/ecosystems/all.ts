import { shellWord } from "../../text/shell-word.ts";
import type { Ecosystem } from "./ecosystem.ts";
import { javascript } from "./javascript.ts";
import { python } from "./python.ts";

// Go and Cargo also compile the dependencies once. Both notice by themselves what has changed since.

const go: Ecosystem = {
  tool: "go",
  manifest: /^go\.(?:mod|work)$/,
  program: /^(?:go|gotestsum)$/,
  recipe(folder) {
    const packages = folder.has("go.work") ? "$(go list -m -f '{{.Dir}}/...')" : "./...";
    return { install: ["go mod download"], extras: [`go test -exec true ${packages}`], test: `go test ${packages}` };
  },
};

const rust: Ecosystem = {
  tool: "rust",
  manifest: /^Cargo\.toml$/,
  program: /^cargo$/,
  recipe: () => ({
    install: ["cargo fetch"],
    extras: ["cargo test --workspace --no-run"],
    test: "cargo test --workspace",
    tools: { cc: "*" },
  }),
};

// Maven and Gradle fetch a test runner only when tests are about to run, so each is given a filter that no test passes.

const maven: Ecosystem = {
  tool: "java",
  manifest: /^pom\.xml$/,
  program: /^mvnw?$/,
  recipe(folder) {
    const mvn = folder.has("mvnw") ? "./mvnw" : "mvn";
    const noTests = "'-Dtest=*Test*#noSuchTest' -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false";
    return {
      install: [`${mvn} --batch-mode --quiet ${noTests} package clean`],
      test: `${mvn} --batch-mode --offline test`,
      tools: folder.has("mvnw") ? undefined : { maven: "*" },
    };
  },
};

const gradle: Ecosystem = {
  tool: "java",
  manifest: /^(?:build|settings)\.gradle(?:\.kts)?$/,
  program: /^gradlew?$/,
  recipe(folder) {
    const program = `${folder.has("gradlew") ? "./gradlew" : "gradle"} --no-daemon`;
    const filter = 'filter { excludeTestsMatching "*"; failOnNoMatchingTests = false }; ignoreFailures = true';
    const script = `echo 'allprojects { tasks.withType(Test).configureEach { ${filter} } }' > "$TMPDIR/no-tests.gradle"`;
    return {
      install: [`${script} && ${program} --init-script "$TMPDIR/no-tests.gradle" assemble test && ${program} clean`],
      test: `${program} --offline test`,
      tools: folder.has("gradlew") ? undefined : { gradle: "*" },
    };
  },
};

const ruby: Ecosystem = {
  tool: "ruby",
  manifest: /^Gemfile$/,
  program: /^(?:bundle|rake|rspec|gem|ruby)$/,
  installs: /^bundle(?: install|$)/,
  recipe: (folder) => ({
    getManager: ["bundle config set --global path ~/.gems"],
    install: ["bundle install"],
    test: `bundle exec ${folder.names.some((name) => name.endsWith("_spec.rb")) ? "rspec" : "rake test"}`,
    tools: { cc: "*", make: "*" },
  }),
};

const php: Ecosystem = {
  tool: "php",
  manifest: /^composer\.json$/,
  program: /^(?:composer|php|phpunit)$/,
  installs: /^composer (?:install|update)/,
  recipe: () => ({ install: ["composer install --no-interaction --no-progress"], test: "vendor/bin/phpunit" }),
};

const dotnet: Ecosystem = {
  tool: "dotnet",
  manifest: /\.(?:slnx?|[cf]sproj)$/,
  program: /^dotnet$/,
  installs: /^dotnet restore/,
  recipe({ names }) {
    const solution = names.find((name) => /^[^/]*\.slnx?$/.test(name));
    const target = solution ? ` ${shellWord(solution)}` : "";
    return { install: [`dotnet restore${target}`], test: `dotnet test${target} --no-restore` };
  },
};

export const ecosystems = [python, go, rust, maven, gradle, ruby, php, dotnet, javascript];
