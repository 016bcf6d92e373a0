import { posix } from "node:path";
import { shellWord } from "../text/shell-word.ts";

const npm = "npm install --package-lock-only --ignore-scripts --no-audit --no-fund";

/** Each makes its lock file fit the manifests, and keeps the versions that still do. */
const commands = new Map([
  ["package-lock.json", npm],
  ["npm-shrinkwrap.json", npm],
  ["pnpm-lock.yaml", "pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts"],
  ["yarn.lock", "YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install"],
  ["bun.lock", "bun install --lockfile-only"],
  ["bun.lockb", "bun install --lockfile-only"],
  ["uv.lock", "uv lock"],
  // Before version 2, Poetry updates everything unless it is told not to. Since then it refuses to be told.
  ["poetry.lock", "{ poetry lock --no-update 2>/dev/null || poetry lock; }"],
  ["pdm.lock", "pdm lock --update-reuse"],
  ["Cargo.lock", "cargo update --workspace"],
  ["go.sum", "go mod tidy"],
  ["Gemfile.lock", "bundle lock"],
  ["composer.lock", "composer update --minimal-changes --no-install"],
]);

/** The command, from the repository's root, that writes this file again. Null unless it is such a lock file. */
export function lockCommand(path: string): string | null {
  const [command, folder] = [commands.get(posix.basename(path)), posix.dirname(path)];
  if (!command) return null;
  return folder === "." ? command : `cd ${shellWord(`./${folder}`)} && ${command}`;
}
