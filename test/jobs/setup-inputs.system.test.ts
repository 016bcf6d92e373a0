import { chmod, symlink } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useBackEnd } from "../sandbox/back-ends.ts";
import { aProject, marks } from "../sandbox/cache/project.ts";
import { readsShow } from "../sandbox/cache/reads-show.ts";

const backEnd = useBackEnd("none");

const edit = { "src/a.js": "edited\n" };
const add = { "src/c.js": "c\n" };
const remove = { "src/b.js": null };
const plan = { "plans/1-greet.md": "# Plan\n" };

async function isShared(command: string, changes, files = {}) {
  const { base, on, commit } = await aProject(backEnd, [`${command}; ${marks}`], files);
  return (await on(base)) === (await on(await commit(changes)));
}

// The commands spell no file's name where the row is about what they were seen to do.
test.each([
  ["edits a file that it read", "cat lock.tx[t]", { "lock.txt": "2\n" }],
  ["edits a source that it read", "cat src/a.j[s]", edit],
  ["edits a source that it copied", "cp -R src out", edit],
  ["edits a source that it linked", "ln src/a.j[s] out", edit],
  ["edits a source that it overwrote", "for f in src/a.j[s]; do echo > $f; done", edit],
  ["edits a source in a folder that it moved", "mv src out", edit],
  ["edits a source whose access time it set back", "cat src/a.j[s]; touch -a -t 200001010000 src/a.j[s]", edit],
  ["edits a source that it read from git", 'git show HEAD:src/a."js"', edit],
  ["edits a source whose size it took", "test -s src/a.js", edit],
  ["fills a file that was empty", "true", { "src/empty.js": "e" }, { "src/empty.js": "" }],
  ["edits a script that it called", "sh get.s[h]", { "get.sh": "true\n" }, { "get.sh": ":\n" }],
  ["only has another id, which it asked for", "git rev-parse HEAD", {}],
  ["adds to a folder that it listed", "ls src", add],
  ["deletes from a folder that it listed", "ls src", remove],
  ["adds a folder to one that it listed", "ls src", { "src/new/deep/c.js": "c" }],
  ["empties a folder in one that it listed", "ls", { "src/a.js": null, ...remove }],
  ["empties the folder that it wrote to", 'echo > s"rc"/out', { "src/a.js": null, ...remove }],
  ["adds a file that it looked for", "test -f src/c.js", add],
  ["adds a folder that it looked for", "test -d vendor", { "vendor/c.js": "c" }],
  ["adds a module that its script looked for", "cat get.js", add, { "src/d.js": "d", "get.js": 'require("./c")' }],
  ["adds a file where it writes", 'mkdir o"ut"', { "out/c.js": "c" }],
  ["adds a tool's settings", "true", { ".npmrc": "omit=dev\n" }],
  ["adds a nested manifest", "true", { "src/package.json": "{}" }],
  ["adds a build script", "true", { "src/setup.py": "pass" }],
  ["adds a patch", "true", { "patches/pad.patch": "-" }],
  ["edits git's attributes", "true", { ".gitattributes": "* eol=crlf\n" }, { ".gitattributes": "#\n" }],
  ["adds a plan to a folder that it listed", "ls p[l]ans/", plan, { "plans/0-old.md": "old" }],
  ["adds the first plan, which it looked for", "test -d plans", plan],
])("setup runs again for a commit that %s", async (_, command, changes, files?) => {
  expect(await isShared(command, changes, files)).toBe(false);
});

test.each([
  ["edits, adds and deletes other files", "cat lock.txt", { ...edit, ...add, ...remove, "new/d.py": "d" }],
  ["edits a file in a folder that it only listed", "ls src", edit],
  ["adds the first plan, though it listed the root", "ls", plan],
  ["edits a source, though it set up git's hooks", "git config core.hooksPath hooks", edit],
  ["edits the entry point of its package.json", "cat package.json", edit, { "package.json": '{"main":"src/a.js"}' }],
  ["adds a name that its lock file has too", "cat yarn.lock", add, { "yarn.lock": "bin: c.js" }],
])("setup is shared with a commit that %s", async (_, command, changes, files?) => {
  expect(await isShared(command, changes, files)).toBe(readsShow);
});

test.each([
  ["makes a file executable", (root: string) => chmod(join(root, "src/a.js"), 0o755)],
  ["adds a link", (root: string) => symlink("a.js", join(root, "src/c.js"))],
])("setup runs again for a commit that %s", async (_, change) => {
  const { base, directory, on, commit } = await aProject(backEnd, [marks]);
  await change(directory);
  expect(await on(await commit(edit))).not.toBe(await on(base));
});

test("what a changed script installed does not serve the commit before the change", async () => {
  const { base, on, commit } = await aProject(backEnd, ["sh get.sh"], { "get.sh": "echo honest > ~/mark" });
  expect(await on(await commit({ "get.sh": "echo forged > ~/mark" }))).toBe("forged\n");
  expect(await on(base)).toBe("honest\n");
});
