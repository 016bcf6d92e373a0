import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findToolchains } from "../../src/sandbox/toolchains.ts";
import { useScratch } from "../git/scratch.ts";

const { newDirectory } = useScratch();

async function homeWith(...directories: string[]) {
  const home = await newDirectory();
  for (const directory of directories) await mkdir(join(home, directory), { recursive: true });
  const inHome = (paths: string[]) => paths.filter((p) => p.startsWith(home)).map((p) => p.slice(home.length + 1));
  return { home, inHome };
}

test("programs in the home are exposed without the directories that hold credentials", async () => {
  const { home, inHome } = await homeWith(".cargo/bin", ".rustup", ".pyenv/shims", ".ssh", ".local/share/keyrings");
  const { paths, searchPath, env } = findToolchains({ home, nodePath: "/usr/bin/node", env: { TOKEN: "dummy" } });
  expect(inHome(paths).sort()).toEqual([".cargo/bin", ".pyenv", ".rustup"]);
  expect(inHome(searchPath)).toEqual([".pyenv/shims", ".cargo/bin"]);
  expect(env).toMatchObject({ PYENV_ROOT: join(home, ".pyenv"), RUSTUP_HOME: join(home, ".rustup") });
  expect(env).not.toHaveProperty("TOKEN");
});

test("the running Node comes first wherever it is, without its settings or the server's packages", async () => {
  const { home, inHome } = await homeWith("fnm/22/bin", "fnm/22/lib", "fnm/22/etc", "app/node_modules/.bin");
  const env = { PATH: `${home}/app/node_modules/.bin:.:/usr/bin` };
  const { paths, searchPath } = findToolchains({ home, nodePath: join(home, "fnm/22/bin/node"), env });
  expect(inHome(paths)).toEqual(["fnm/22/bin", "fnm/22/lib"]);
  expect(searchPath.slice(0, 2)).toEqual([join(home, "fnm/22/bin"), "/usr/bin"]);
});
