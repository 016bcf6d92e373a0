import { cp, mkdir, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";

const root = join(import.meta.dirname, "../..");

/** Compiles today's source into a folder of its own, so that the server under test is never a stale `dist`. */
export async function buildServer() {
  await mkdir(join(root, ".build"), { recursive: true });
  const directory = await mkdtemp(join(root, ".build/server-"));
  const dist = join(directory, "dist");
  for (const file of ["app.yml", "package.json"]) await cp(join(root, file), join(directory, file));
  await execa("tsc", ["--outDir", dist, "--noCheck", "--declaration", "false"], { cwd: root, preferLocal: true });
  return { main: join(dist, "cli/main.js"), remove: () => rm(directory, { recursive: true, force: true }) };
}
