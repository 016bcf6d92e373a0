import { existsSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { until } from "../world/until.ts";

/**
 * A `PATH` whose git hangs, so that a signal is sure to arrive while a child process runs. It hangs only where
 * `variable` is set, since the sandbox's canary runs git too.
 */
export async function hangingGit(variable: string) {
  const folder = await mkdtemp(join(tmpdir(), "planfirst-git-"));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  const script = [
    "#!/bin/sh",
    `if [ -n "$${variable}" ]; then : > "$0.started"; exec sleep 60; fi`,
    'PATH=$(echo "$PATH" | cut -d: -f2-) exec git "$@"',
  ];
  await writeFile(join(folder, "git"), script.join("\n"), { mode: 0o755 });
  return {
    PATH: `${folder}:${process.env.PATH}`,
    started: () => until("git has started", () => existsSync(join(folder, "git.started"))),
  };
}
