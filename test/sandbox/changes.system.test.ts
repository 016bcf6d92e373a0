import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Clone } from "../../src/git/clones.ts";
import type { Workspace } from "../../src/sandbox/sandbox.ts";
import { oddPaths } from "../git/files-contract.ts";
import { git } from "../git/sample-repository.ts";
import { onEachBackEnd } from "./back-ends.ts";

/** Carries the work to the clone as the server does, and reports how it differs from `base`. */
async function carry({ workspace, clone, base }: { workspace: Workspace; clone: Clone; base: string }) {
  const frozen = await workspace.freeze(base);
  if (frozen.kind !== "patch") return expect.unreachable(frozen.reason);
  const applied = await clone.apply(frozen.patch, base);
  if (applied.kind !== "applied") return expect.unreachable(JSON.stringify(applied));
  const changes = await clone.changes(base, applied.tree);
  return {
    ...applied,
    statuses: Object.fromEntries(changes.map((change) => [change.path, change.status])),
    read: async (path: string) => git(clone.gitDir, "cat-file", "blob", `${applied.tree}:${path}`),
  };
}

onEachBackEnd(({ open, openAt, openRepository, newRepository }) => {
  test("bytes, modes, links, deletions and odd paths arrive as git itself would record them", async () => {
    const opened = await open({ gone: "1", tool: "2", "was-file": "3", "was-dir/a": "4", "to-link": "5", bin: "\0a" });
    for (const path of oddPaths) await opened.workspace.files.write(path, "crlf \r\n");
    await opened.sh(String.raw`
      rm -r gone was-file was-dir to-link; chmod +x tool; touch empty
      mkdir was-file; echo 6 > was-file/a; ln -s was-file was-dir; ln -s /nowhere to-link; printf '\0\377' > bin`);
    const { tree, statuses } = await carry(opened);
    expect(`${tree}\n`).toBe(await opened.sh("git add --all; git write-tree"));
    expect(Object.keys(statuses)).toEqual(expect.arrayContaining(oddPaths));
  });

  test.each([
    "git add --all; git commit -qm work",
    "git checkout -qb other; git commit -qam work",
    "echo 3 > b; git stash -q -- b",
    "git update-index --assume-unchanged a; echo new >> .git/info/exclude",
    "printf '[core]\\nexcludesFile=~/x\\n' > ~/.gitconfig; echo new > ~/x",
    "rm -rf .git",
  ])("the patch is the work tree after `%s`", async (command) => {
    const opened = await open({ a: "1\n", b: "1\n" });
    await opened.sh(`echo 2 > a; echo 2 > new; ${command}`);
    expect((await carry(opened)).statuses).toEqual({ a: "modified", new: "added" });
  });

  test("a workspace at a local commit freezes against the commit before it", async () => {
    const first = await open({ a: "1" });
    await first.sh("echo 1 > first; echo 1 > dropped");
    const retry = await openAt(first.clone.gitDir, (await carry(first)).commit);
    await retry.sh("echo 2 > second; rm dropped");
    expect((await carry({ ...first, ...retry })).statuses).toEqual({ first: "added", second: "added" });
  });

  test("line endings, ignored files and submodules cause no change that nobody made", async () => {
    const crlf = "one\r\ntwo\r\n";
    const repository = await newRepository({
      ...{ "é [a].txt": crlf, "auto.md": crlf, "lf.sh": crlf, "mixed.bat": "one\r\ntwo\n", "clean.bat": "one\n" },
      ...{ "id.c": "$Id: old $\n", "kept.log": "1", "node_modules/vendored": "1", ".gitignore": "*.log\n" },
    });
    await writeFile(
      join(repository.directory, ".gitattributes"),
      "*.md text=auto\n*.txt text\n*.sh eol=lf\n*.bat text eol=crlf\n*.c ident\n",
    );
    await git(repository.directory, "add", ".gitattributes");
    await git(repository.directory, "update-index", "--add", "--cacheinfo", `160000,${repository.head},module`);
    await git(repository.directory, "commit", "--message", "Add attributes without normalising");
    const opened = await openRepository({ ...repository, head: await git(repository.directory, "rev-parse", "HEAD") });

    expect(await opened.sh("touch -t 200001010000 *; git status --short; cat clean.bat")).toBe("one\r\n");
    expect((await carry(opened)).statuses).toEqual({});

    await opened.sh(String.raw`printf 'three\r\n' | tee -a *.txt clean.bat kept.log node_modules/vendored`);
    const { statuses, read } = await carry(opened);
    expect(Object.keys(statuses)).toEqual(["clean.bat", "kept.log", "node_modules/vendored", "é [a].txt"]);
    expect([await read("é [a].txt"), await read("clean.bat")]).toEqual(["one\r\ntwo\r\nthree", "one\nthree"]);
  });

  test("dependencies and caches stay out, even if .gitignore lets them in", async () => {
    const opened = await open({ ".gitignore": "!node_modules\n*.log\n" });
    await opened.sh(
      "for d in node_modules a/__pycache__ .pytest_cache .venv; do mkdir -p $d; touch $d/x; done; : >a.log",
    );
    expect((await carry(opened)).statuses).toEqual({});
  });

  test("what setup left stays on disk and out of the patch, and what it rewrote is restored", async () => {
    const opened = await open({ lock: "1", gone: "1" });
    await opened.sh("echo 2 > lock; rm gone; mkdir built; touch built/é 'built/*' settings; git init -q cache");
    await opened.workspace.forgetChanges();
    expect(await opened.sh("cat lock gone built/é; echo 2 > built/é; touch built/new")).toBe("11");
    await opened.workspace.files.write("settings", "meant");
    expect((await carry(opened)).statuses).toEqual({ "built/new": "added", settings: "added" });
  });

  test("one freeze does not affect the next", async () => {
    const opened = await open();
    await opened.sh("touch output");
    await carry(opened);
    await opened.sh("echo output > .gitignore");
    expect((await carry(opened)).statuses).toEqual({ ".gitignore": "added" });
  });

  test.each([
    ["git init -q nested; touch nested/a", "Delete nested/.git"],
    ["seq 3000000 > numbers", "larger than 20 MB"],
  ])("the change after `%s` is refused with the next move", async (command, words) => {
    const { workspace, base, sh } = await open();
    await sh(command);
    expect(await workspace.freeze(base)).toEqual({ kind: "refused", reason: expect.stringContaining(words) });
  });
});
