import { chmod, mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { onCleanCheckout } from "../../src/jobs/checkout.ts";
import { commitFiles, git } from "../git/sample-repository.ts";
import { onEachBackEnd, onEachThatConfines, useBackEnd } from "./back-ends.ts";
import { aProject } from "./project.ts";

/** Stands in for pip. It leaves a mark that no other run would, and runs a source file, as a `setup.py` does. */
const pip = String.raw`#!/bin/sh
mkdir -p .venv/lib/pad ~/.cache && cat requirements.txt > .venv/lib/pad/version
printf '#!/bin/sh\ncat %s/.venv/lib/pad/version\n' "$PWD" > .venv/bin/tool && chmod +x .venv/bin/tool
cat requirements.txt >> ~/.cache/downloads; cat src/a.js > .venv/lib/saw; cat /proc/sys/kernel/random/uuid > ~/mark`;

async function aPythonProject(backEnd, ...more: string[]) {
  const project = await aProject(backEnd, ["pip install -r requirements.txt", ...more], {
    "requirements.txt": "1\n",
    ".venv/bin/pip": pip,
  });
  await chmod(join(project.directory, ".venv/bin/pip"), 0o755);
  const base = await project.commit({});
  project.context.base.commit = base;
  project.context.settings.env = { PYENV_VERSION: "system" };
  return { ...project, base };
}

onEachThatConfines((backEnd) => {
  test("an install is shared while its inputs are identical, a build runs again, and no workspace reaches another", async () => {
    const { base, on, commit } = await aPythonProject(backEnd, "cat src/* > built");
    const tamper =
      "cat ~/mark; echo > ~/mark; rm -r .venv/lib/pad; mkdir .venv/lib/pad; test ! -e .venv/lib/pad/version";
    const [mark, again] = await Promise.all([on(base, tamper), on(base, tamper)]);
    expect(again).toBe(mark);

    const edited = await commit({ "src/a.js": "edited\n", "src/b.js": null, "src/c.js": "c\n" });
    expect(await on(edited, "tool; cat built ~/mark; git status -s src")).toBe(`1\nedited\nc\n${mark}`);
  });
});

describe("bubblewrap", () => {
  const backEnd = useBackEnd("bubblewrap");

  test("a change's own code never runs in an install that others get", async () => {
    const { base, on, commit } = await aPythonProject(backEnd);
    expect(await on(await commit({ "src/a.js": "forged\n" }), "cat .venv/lib/saw")).toBe("a\n");
    expect(await on(base, "cat .venv/lib/saw")).toBe("a\n");
  });

  test("new inputs get an install of their own, from the base's downloads, which later commits share", async () => {
    const { base, on, commit } = await aPythonProject(backEnd);
    await on(base);
    const upgraded = await commit({ "requirements.txt": "2\n" });
    const [mark, later] = [await on(upgraded), await commit({ "src/b.js": "edited\n" })];
    expect(await on(later, "tool; cat ~/.cache/downloads ~/mark")).toBe(`2\n1\n2\n${mark}`);
    expect(await on(await commit({ "requirements.txt": "3\n" }), "cat ~/.cache/downloads")).toBe("1\n3\n");
  });

  test("a setup that declares no inputs is shared only where nothing but the plan differs", async () => {
    const { base, on, commit } = await aProject(backEnd, ["cat /proc/sys/kernel/random/uuid > ~/mark"]);
    const mark = await on(base);
    expect(await on(await commit({ "plans/1.md": "# Plan\n" }))).toBe(mark);
    expect(await on(await commit({ "src/b.js": "edited\n" }))).not.toBe(mark);
  });

  test("a link in place of a download cache brings nothing of the server's into the next install", async () => {
    const outside = await backEnd.newDirectory();
    await mkdir(join(outside, "registry"));
    await writeFile(join(outside, "registry/secret"), "secret");
    const { base, on, commit } = await aProject(backEnd, [`grep -q edited src/a.js || ln -s ${outside} ~/.cargo`]);
    await on(base, "true");
    expect(await on(await commit({ "src/a.js": "edited" }), "find ~ -name secret")).toBe("");
  });

  test("a CI step that fails is reported, and one that sets a variable or a path does so for the tests", async () => {
    const steps = ["./missing", 'echo MODE=ci >> "$GITHUB_ENV"; echo /opt/x >> "$GITHUB_PATH"', "make test"];
    const ci = { on: "push", jobs: { test: { "runs-on": "ubuntu-latest", steps: steps.map((run) => ({ run })) } } };
    const { base, on, context } = await aProject(backEnd, null, { ".github/workflows/ci.yml": JSON.stringify(ci) });
    expect(await on(base, 'echo "$MODE $PATH"')).toMatch(/^ci \/opt\/x:/);
    const { failed } = await onCleanCheckout(context, base, async ({ report }) => report);
    expect(failed).toMatchObject([{ command: "./missing", exitCode: 127 }]);
  });
});

/** Stands in for micromamba, whose channel a test cannot reach. It has Node 99 alone. */
const micromamba = String.raw`#!/bin/bash
for spec; do :; done
[[ $spec == "nodejs >=99.0.0,<100.0.0a0" ]] || { echo "nothing provides $spec"; exit 1; }
mkdir -p ~/tool/bin; cat /proc/sys/kernel/random/uuid > ~/tool/mark
printf '#!/bin/sh\necho v99.1.0\n' | tee ~/tool/bin/npm > ~/tool/bin/node; chmod +x ~/tool/bin/*`;

onEachBackEnd((backEnd) => {
  test("a toolchain that is missing is installed once, and one that cannot be had is reported", async () => {
    const bin = await backEnd.newDirectory();
    await writeFile(join(bin, "micromamba"), micromamba, { mode: 0o755 });
    const [project, other, unlucky] = await Promise.all(
      ["99", "99", "98"].map((version) => aProject(backEnd, null, { "package.json": "{}", ".nvmrc": version })),
    );
    vi.stubEnv("PATH", `${bin}:${process.env.PATH}`);
    onTestFinished(() => void vi.unstubAllEnvs());

    const prefix = '"$(dirname "$(command -v node)")/.."';
    const found = await project.on(project.base, `node; cat ${prefix}/mark`);
    expect(found).toMatch(/^v99\.1\.0\n/);
    const tamper = backEnd.wanted === "none" ? "" : `(echo > ${prefix}/mark) 2> /dev/null || true;`;
    expect(await other.on(other.base, `${tamper} node; cat ${prefix}/mark`)).toBe(found);

    const { tools } = await onCleanCheckout(unlucky.context, unlucky.base, async ({ report }) => report);
    expect(tools).toMatchObject([
      { name: "node", lack: { wanted: "^98", cause: expect.stringContaining("nothing provides") } },
    ]);
  });
});

describe("none", () => {
  const backEnd = useBackEnd("none");

  test("a source that the build only touched stays older than what it built", async () => {
    const { base, on } = await aProject(backEnd, ["touch -t 200001010000 src/a.js; touch -t 200101010000 built"]);
    expect(await on(base, "find built -newer src/a.js")).toBe("built\n");
  });

  test("each workspace installs for itself, with shared downloads", async () => {
    const { base, on } = await aPythonProject(backEnd);
    await on(base, "true");
    expect(await on(base, "tool; cat ~/.cache/downloads")).toBe("1\n1\n1\n");
  });

  test("a checkout has the tags, origin's base, and all history if the code asks git to describe it", async () => {
    const { directory, context, on } = await aProject(backEnd, [], { "version.sh": "git describe --tags" });
    await git(directory, "tag", "--annotate", "--message", "First", "v1.0.0");
    for (let count = 0; count < 55; count++) await git(directory, "commit", "--allow-empty", "--message", "More");
    const base = { branch: "main", commit: await git(directory, "rev-parse", "HEAD") };
    const clone = await backEnd.cloneOf({ directory, head: base.commit });
    const command = "sh version.sh; git diff --name-only origin/main";
    expect(await on(base.commit, command, { base, clone })).toMatch(/^v1\.0\.0-55-g\w+\n$/);

    const head = await commitFiles(directory, { "src/a.js": "edited\n" });
    await clone.fetch(head);
    expect(await on(head, command, { ...context, base, clone })).toMatch(/^v1\.0\.0-56-g\w+\nsrc\/a\.js\n$/);
  });

  test("a tag that took the place of another's name does not stop the fetch", async () => {
    const { directory, commit, on } = await aProject(backEnd, []);
    await git(directory, "tag", "v1");
    await commit({ "src/a.js": "1" });
    await git(directory, "tag", "--delete", "v1");
    await git(directory, "tag", "v1/x");
    expect(await on(await commit({ "src/a.js": "2" }), "git tag")).toBe("v1/x\n");
  });

  test("a submodule is fetched from beside the repository, and an edit in it is refused", async () => {
    const library = await backEnd.newRepository({ "lib.txt": "library\n" });
    const { directory, commit, context } = await aProject(backEnd, null);
    await git(directory, "-c", "protocol.file.allow=always", "submodule", "add", library.directory, "vendor/lib");
    const head = await commit({});
    const settings = { ...context.settings, env: { GIT_ALLOW_PROTOCOL: "file" } };

    await onCleanCheckout({ ...context, settings }, head, async (workspace) => {
      expect(await workspace.files.read("vendor/lib/lib.txt")).toEqual({ kind: "text", text: "library\n" });
      expect(await workspace.freeze(head)).toMatchObject({ patch: { length: 0 } });
      await workspace.files.write("vendor/lib/lib.txt", "edited\n");
      expect(await workspace.freeze(head)).toMatchObject({ reason: expect.stringContaining("is a submodule") });
    });
    expect(await readFile(join(library.directory, "lib.txt"), "utf8")).toBe("library\n");
  });
});
