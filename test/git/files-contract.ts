import { symlink } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import type { Files } from "../../src/git/files.ts";
import { commitFiles, createRepository, git, type SampleRepository } from "./sample-repository.ts";

export const oddPaths = [
  "with space",
  "ünï/日本語",
  "-rf",
  "line\nbreak",
  "a*[b]?",
  ":(top)c",
  'q"\\$(x)',
  "tab\there",
];

/** The rules that a commit's files and a workspace's files share. `open` shows the repository's head. */
export function filesContract(open: (repository: SampleRepository) => Promise<Files>): void {
  let files: Files;

  beforeAll(async () => {
    const repository = await createRepository({});
    await symlink("src/a.ts", join(repository.directory, "link"));
    const head = await commitFiles(repository.directory, {
      ...Object.fromEntries(oddPaths.map((path) => [path, "odd\n"])),
      ".gitignore": "*.log\n",
      ".gitattributes": "*.log -diff\n",
      "kept.log": "tracked although ignored\n",
      "src/a.ts": "const a = 1;\nconst b = 22;\n",
      "src/deep/b.ts": "\ufeffconst c = 333;\r\n",
      "src2/c.ts": "const d = 4;\n",
      abb: "matches the glob\n",
      "image.png": Buffer.from("const\0"),
      latin1: Buffer.from([0xe9]),
      "huge.js": `minified ${"x".repeat(3 * 2 ** 20)}\n`,
    });
    await git(repository.directory, "update-index", "--add", "--cacheinfo", `160000,${head},src/module`);
    await git(repository.directory, "commit", "--message", "Add a submodule");
    files = await open({ ...repository, head: await git(repository.directory, "rev-parse", "HEAD") });
    return repository.remove;
  });

  const refusedAs = (words: string) => ({ kind: "refused", reason: expect.stringContaining(words) });
  const pathsMatching = async (pattern: string, directory: string) => {
    const result = await files.search(pattern, directory, 100);
    return result.kind === "hits" ? result.hits.map((hit) => hit.path) : result;
  };

  test.each(["src", "src/", "./src", "src2/../src"])(
    "listing %s gives the files below it, no submodule",
    async (path) => {
      expect(await files.list(path)).toEqual(["src/a.ts", "src/deep/b.ts"]);
    },
  );

  test.each(["nowhere", "..", "/etc", ".git"])("listing %s gives nothing", async (path) => {
    expect(await files.list(path)).toEqual([]);
  });

  test.each(oddPaths)("the path %j is taken literally", async (path) => {
    expect(await files.list(path)).toEqual([path]);
    expect(await files.read(path)).toEqual({ kind: "text", text: "odd\n" });
    expect(await pathsMatching(".", path)).toEqual([path]);
  });

  test("a tracked file is listed and searched whatever git's own settings say of it", async () => {
    expect(await files.list("")).toContain("kept.log");
    expect(await pathsMatching("although", "")).toEqual(["kept.log"]);
  });

  test("reading keeps a byte-order mark and line endings", async () => {
    expect(await files.read("src/deep/b.ts")).toEqual({ kind: "text", text: "\ufeffconst c = 333;\r\n" });
  });

  test.each(["nothing", "src/a.ts/below"])("%s is missing", async (path) => {
    expect(await files.read(path)).toEqual({ kind: "missing" });
  });

  test.each([
    ["src", "is a directory"],
    ["", "is a directory"],
    ["link", "symbolic link to src/a.ts"],
    ["image.png", "not UTF-8"],
    ["latin1", "not UTF-8"],
    ["huge.js", "larger than 2 MB"],
    ["../x", "outside the repository"],
    ["/etc/hosts", "outside the repository"],
    ["a\0b", "NUL"],
  ])("reading %j is refused: %s", async (path, words) => {
    expect(await files.read(path)).toEqual(refusedAs(words));
  });

  test("search takes Perl-style patterns and skips binary files", async () => {
    expect(await files.search(String.raw`(?i)CONST \w = \d{2}(?=;)|^const\x00`, "", 1)).toEqual({
      kind: "hits",
      hits: [{ path: "src/a.ts", line: 2, text: "const b = 22;" }],
      more: false,
    });
  });

  test("search says when its limit cut the list", async () => {
    expect(await files.search("const", "src", 2)).toMatchObject({ hits: [{ line: 1 }, { line: 2 }], more: true });
  });

  test("search shortens a long line", async () => {
    expect(await files.search("minified", "", 5)).toMatchObject({
      hits: [{ text: expect.stringMatching(/^.{500}…$/) }],
    });
  });

  test("a pattern that looks like an option is a pattern", async () => {
    expect(await pathsMatching("--no-index", "")).toEqual([]);
  });

  test.each([
    ["call(", "not a usable Perl-style regular expression: 'call(': missing closing parenthesis"],
    ["a\nb", "one line only"],
  ])("the pattern %j is refused with its fault", async (pattern, words) => {
    expect(await files.search(pattern, "", 5)).toEqual(refusedAs(words));
  });
}
