import { execa } from "execa";
import { expect, test } from "vitest";
import { detectSetup } from "../../src/sandbox/detect-setup.ts";

test.each([
  [["package-lock.json"], "npm ci"],
  [["package-lock.json", "pnpm-lock.yaml"], "pnpm install --frozen-lockfile"],
  [["yarn.lock"], "yarn install --frozen-lockfile"],
  [["yarn.lock", ".yarnrc.yml"], "yarn install --immutable"],
  [["bun.lock"], "bun install"],
  [["uv.lock", "requirements.txt"], "uv sync"],
  [["poetry.lock"], "poetry install"],
  [["Pipfile.lock"], "pipenv sync"],
  [["requirements.txt", "requirements-dev.txt"], ".venv/bin/pip install -r requirements-dev.txt -r requirements.txt"],
  [["go.sum"], "go mod download"],
  [["Cargo.lock"], "cargo fetch"],
  [["pom.xml", "mvnw"], "./mvnw "],
  [["build.gradle.kts"], "&& gradle "],
  [["Gemfile.lock"], "bundle install"],
  [["composer.lock"], "composer install"],
])("%j ends in %s, as valid bash", async (paths, words) => {
  const commands = detectSetup(paths);
  expect(commands.at(-1)).toContain(words);
  await execa("bash", ["-n", "-c", commands.join("\n")]);
});

test("each ecosystem at the root is set up", () => {
  expect(detectSetup(["Cargo.lock", "go.sum"])).toEqual(["go mod download", "cargo fetch --locked"]);
});

test("without a lock file at the root there is no setup", () => {
  expect(detectSetup(["package.json", "examples/package-lock.json", "docs/requirements.txt"])).toEqual([]);
});

test("a file's name never becomes shell syntax", () => {
  expect(detectSetup(["requirements$(id).txt"])).toEqual([]);
});
