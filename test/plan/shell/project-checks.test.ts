import { expect, test } from "vitest";
import { runsProjectCheck } from "../../../src/plan/shell/project-checks.ts";

test.each([
  "npm test",
  "npm t",
  "pnpm --filter api test:unit",
  "yarn lint",
  "npx tsc --noEmit",
  "./node_modules/.bin/jest",
  "node --test",
  "node test/x.js",
  "node --check a.js",
  "deno check a.ts",
  "pytest -q",
  "python -m unittest",
  "uv run ruff check .",
  "python manage.py test",
  "go test ./...",
  "go vet ./...",
  "cargo clippy",
  "./gradlew assemble",
  "mvn -q verify",
  "make",
  "./run-tests.sh",
  "bash scripts/check.sh",
  "bundle exec rspec",
  "dotnet build",
  "cd api && CI=1 npm test 2>&1 | tail",
  "timeout 60 go build ./...",
  "bash -c 'cd api && pytest'",
  "npm install && npm test",
])("%s builds, tests or lints", (command) => {
  expect(runsProjectCheck(command)).toBe(true);
});

test.each([
  "test -f src/a.ts",
  "grep -q test src/a.ts",
  "! grep -r jest test",
  "ls build",
  "cat test/a.test.ts",
  "git diff --check",
  "node latest.js",
  "pytest --version",
  "npm install vitest",
  "node -e \"console.log('a test')\"",
  "cd test && ls a",
])("%s does not", (command) => {
  expect(runsProjectCheck(command)).toBe(false);
});
