import { readdir } from "node:fs/promises";
import { describe, expect, test } from "vitest";
import { filesContract, oddPaths } from "../git/files-contract.ts";
import { onEachBackEnd } from "./back-ends.ts";

const refusedAs = (words: string) => ({ kind: "refused", reason: expect.stringContaining(words) });

onEachBackEnd(({ open, openRepository, newDirectory, unavailable }) => {
  describe.skipIf(unavailable)("like a commit's files", () => {
    filesContract(async (repository) => (await openRepository(repository)).workspace.files);
  });

  test("listing and search follow the work tree, without what git ignores", async () => {
    const { workspace, sh } = await open({ ".gitignore": "*.log\n", gone: "needle" });
    await sh("rm -rf .git gone; git init -q nested; mkdir node_modules; echo needle | tee new a.log node_modules/x");
    expect(await workspace.files.list("")).toEqual([".gitignore", "new"]);
    expect(await workspace.files.search("needle", "", 9)).toMatchObject({ hits: [{ path: "new" }] });
  });

  test("a search that matches too much is cut, not refused", async () => {
    const { workspace, sh } = await open();
    await sh("seq 2000000 > numbers");
    expect(await workspace.files.search(".", "", 2)).toMatchObject({ hits: [{ line: 1 }, { line: 2 }], more: true });
  });

  test("what is written can be read, at any path", async () => {
    const { files } = (await open()).workspace;
    for (const path of [...oddPaths, "new/deep/file"]) {
      expect(await files.write(path, `${path}\r\n`)).toEqual({ kind: "written" });
      expect(await files.read(path)).toEqual({ kind: "text", text: `${path}\r\n` });
    }
  });

  test("writing keeps a file's mode, and takes the path that a command printed", async () => {
    const { workspace, sh } = await open({ tool: "old text that is longer" });
    await workspace.files.write(await sh('chmod +x tool; printf %s "$PWD/tool"'), "echo new");
    expect(await sh("./tool")).toBe("new\n");
  });

  test("a write that is not to a plain file of the repository is refused", async () => {
    const { workspace, sh } = await open({ "src/a": "" });
    await sh("mkfifo pipe; ln -s .git alias");
    const refusals = {
      ".git/config": "inside .git",
      "src/.GIT/x": "inside .git",
      "alias/config": "alias is a symbolic link to .git",
      "src/../../x": "outside",
      src: "is a directory",
      "src/a/b": "Could not write src/a/b",
      pipe: "not a regular file",
    };
    for (const [path, words] of Object.entries(refusals)) {
      expect(await workspace.files.write(path, "x".repeat(10 ** 6))).toEqual(refusedAs(words));
    }
  });

  test("a link leads no file tool out of the workspace", async () => {
    const outside = await newDirectory();
    const { workspace, sh } = await open();
    await sh(`ln -s ${outside} out; ln -s ${outside}/x dangling`);
    expect(await workspace.files.write("out/x", "x")).toEqual(refusedAs(outside));
    expect(await workspace.files.write("dangling", "x")).toEqual(refusedAs(outside));
    expect(await workspace.files.read("out/x")).toEqual(refusedAs(outside));
    expect(await readdir(outside)).toEqual([]);
  });
});
