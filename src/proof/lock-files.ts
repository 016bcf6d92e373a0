import { posix } from "node:path";

const lockFiles = new Set([
  "package-lock.json",
  "npm-shrinkwrap.json",
  "yarn.lock",
  "pnpm-lock.yaml",
  "bun.lock",
  "bun.lockb",
  "deno.lock",
  "poetry.lock",
  "uv.lock",
  "pdm.lock",
  "pylock.toml",
  "Pipfile.lock",
  "go.sum",
  "go.work.sum",
  "Cargo.lock",
  "gradle.lockfile",
  "Gemfile.lock",
  "composer.lock",
]);

export function isLockFile(path: string): boolean {
  return lockFiles.has(posix.basename(path));
}
