import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { execa } from "execa";
import { readSandboxSettings } from "../../../src/config/sandbox-settings.ts";
import { variableNames } from "../../../src/config/server-settings.ts";
import type { Figure } from "../figure.ts";

/** The newest fitting commit as one task, and then its setup and command once by hand. Both start with empty caches. */
export async function replayed({ repository, verify, from = "HEAD" }): Promise<Figure[]> {
  if (!repository) return [];
  const { replay } = await import("../../replay/replay.ts");
  const path = resolve(process.env.INIT_CWD ?? "", repository);
  const sandbox = readSandboxSettings(process.env, variableNames).settings;
  const options = { commits: 1, from, seed: 1, variants: false, verify, sandbox, signal: new AbortController().signal };

  const began = performance.now();
  const [{ commit, undeclared, commands }, ...others] = await replay(path, { ...options, onCommit() {} });
  const value = (performance.now() - began) / 1000;
  if (undeclared.kind !== "green" || others.length > 0)
    throw new Error(`${commit} is not green: ${undeclared.why}. Choose another with --from.`);

  const scratch = await mkdtemp(join(tmpdir(), "planfirst-by-hand-"));
  try {
    const byHand = performance.now();
    const cwd = join(scratch, "work");
    await execa("git", ["clone", "--quiet", "--shared", "--no-checkout", path, cwd]);
    await execa("git", ["checkout", "--quiet", commit], { cwd });
    const env = {
      HOME: scratch,
      CI: "true",
      npm_config_cache: join(scratch, ".npm"),
      npm_config_prefix: join(scratch, ".local"),
    };
    for (const command of commands) await execa("bash", ["-c", `PATH=~/.local/bin:$PATH; ${command}`], { cwd, env });
    const baseline = { what: "by hand", value: (performance.now() - byHand) / 1000 };
    return [
      {
        what: `One task on ${basename(path)} at ${commit.slice(0, 7)}`,
        unit: "s",
        value,
        baseline,
        ratioLimit: { atMost: 1.5 },
      },
    ];
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
