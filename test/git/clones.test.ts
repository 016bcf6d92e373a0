import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { inspect } from "node:util";
import { describe, expect, test } from "vitest";
import { createClones } from "../../src/git/clones.ts";
import { serveOnLoopback } from "../world/loopback.ts";
import { filesContract } from "./files-contract.ts";
import { commitFiles, git } from "./sample-repository.ts";
import { remoteAt, useScratch } from "./scratch.ts";

const { newDirectory, newRepository, cloneOf } = useScratch();

describe("a commit's files", () => {
  filesContract(async (repository) => (await cloneOf(repository)).files(repository.head));
});

test("a fetched commit and an applied one need no remote after a restart", async () => {
  const repository = await newRepository({ a: "1" });
  const directory = await newDirectory();
  const first = await createClones(directory).open(remoteAt(repository.directory));
  await first.fetch(repository.head);
  const applied = await first.apply(await first.patchFile(repository.head, "b", "2"), repository.head);
  if (applied.kind !== "applied") expect.unreachable();
  await repository.remove();

  const second = await createClones(directory).open(remoteAt(repository.directory));
  await second.fetch(repository.head);
  await second.fetch(applied.commit);
  expect(await second.files(applied.commit).list("")).toEqual(["a", "b"]);
});

test("a clone that is deleted under a running server is made again", async () => {
  const repository = await newRepository({ a: "1" });
  const directory = await newDirectory();
  const clones = createClones(directory);
  await (await clones.open(remoteAt(repository.directory))).fetch(repository.head);
  await rm(directory, { recursive: true });

  const again = await clones.open(remoteAt(repository.directory));
  await again.fetch(repository.head);
  expect(await again.files(repository.head).list("")).toEqual(["a"]);
});

test("a job that outlives its clone leaves no commit without files in the next", async () => {
  const repository = await newRepository({ a: "1" });
  const directory = await newDirectory();
  const clones = createClones(directory);
  const old = await clones.open(remoteAt(repository.directory));
  await rm(directory, { recursive: true });
  const again = await clones.open(remoteAt(repository.directory));

  const object = `${await git(repository.directory, "cat-file", "commit", repository.head)}\n`;
  await expect(old.adopt(repository.head, object)).rejects.toThrow("was deleted");
  await again.fetch(repository.head);
  expect(await again.files(repository.head).list("")).toEqual(["a"]);
});

test("fetches of one repository may overlap", async () => {
  const repository = await newRepository({ a: "0" });
  const commits: string[] = [];
  for (const a of ["1", "2", "3"]) commits.push(await commitFiles(repository.directory, { a }));
  const clones = createClones(await newDirectory());
  const texts = [...commits, ...commits].map(async (commit) => {
    const clone = await clones.open(remoteAt(repository.directory));
    await clone.fetch(commit);
    return clone.files(commit).read("a");
  });
  expect(await Promise.all(texts)).toMatchObject([..."123123"].map((text) => ({ text })));
});

test("a fetch that was killed leaves neither a false commit nor a lock in the way", async () => {
  const repository = await newRepository({ a: "1" });
  const clone = await createClones(await newDirectory()).open(remoteAt(repository.directory));
  const commitObject = join(await newDirectory(), "commit");
  await writeFile(commitObject, `${await git(repository.directory, "cat-file", "commit", repository.head)}\n`);
  expect(await git(clone.gitDir, "hash-object", "-t", "commit", "-w", commitObject)).toBe(repository.head);
  await mkdir(join(clone.gitDir, "refs/complete"));
  for (const lock of ["shallow", `refs/complete/${repository.head}`])
    await writeFile(`${clone.gitDir}/${lock}.lock`, "");

  await clone.fetch(repository.head);
  expect(await clone.files(repository.head).read("a")).toEqual({ kind: "text", text: "1" });
});

test("a failed fetch names the commit, and does not hold up the next", async () => {
  const repository = await newRepository({ a: "1" });
  const clone = await cloneOf(repository);
  await expect(clone.fetch("1".repeat(40))).rejects.toThrow(`Commit ${"1".repeat(40)} could not be fetched`);
  await expect(clone.fetch(await commitFiles(repository.directory, { a: "2" }))).resolves.toBeUndefined();
});

test("only a full object id reaches git", async () => {
  const clone = await cloneOf(await newRepository({}));
  await expect(clone.fetch("--all")).rejects.toThrow("not the full id");
});

test("the token is sent in a header, and is in no error even if the server quotes it", async () => {
  const token = "dummy-token-123";
  const credentials = Buffer.from(`x-access-token:${token}`).toString("base64");
  const received: unknown[] = [];
  const origin = await serveOnLoopback((request, response) => {
    received.push(request.headers.authorization);
    response.writeHead(403, { "content-type": "text/plain" }).end(`Bad ${request.headers.authorization} ${token}`);
  });
  const url = `${origin}/repository.git`;
  const clone = await createClones(await newDirectory()).open(remoteAt(url, token));

  const error = inspect(await clone.fetch("1".repeat(40)).catch((thrown) => thrown));
  expect(new Set(received)).toEqual(new Set([`Basic ${credentials}`]));
  expect(error).toContain(`Bad Basic ${btoa("x-access-token:")}[hidden] [hidden]`);
  expect(error).not.toContain(token);
  expect(await readFile(join(clone.gitDir, "config"), "utf8")).not.toContain(credentials);
});

test("a download that hangs ends with its signal", async () => {
  const stop = new AbortController();
  let isClosed = false;
  const origin = await serveOnLoopback((request) => {
    request.socket.on("close", () => {
      isClosed = true;
    });
    stop.abort(new Error("Stopped."));
  });
  const clone = await createClones(await newDirectory()).open({ ...remoteAt(`${origin}/r.git`), signal: stop.signal });

  await expect(clone.fetch("1".repeat(40))).rejects.toThrow("Stopped.");
  await expect.poll(() => isClosed, { timeout: 60_000 }).toBe(true);
});

test("a commit that is given as text needs no download, unless the text is another's", async () => {
  const repository = await newRepository({ a: "1" });
  const clone = await cloneOf(repository);
  await git(repository.directory, "commit", "--allow-empty", "--message", "Second");
  const commit = await git(repository.directory, "rev-parse", "HEAD");
  const object = `${await git(repository.directory, "cat-file", "commit", commit)}\n`;
  await repository.remove();

  for (const wrong of [object.replace("Second", "Third"), "not a commit"]) await clone.adopt(commit, wrong);
  await expect(clone.fetch(commit)).rejects.toThrow("could not be fetched");
  await clone.adopt(commit, object);
  await clone.fetch(commit);
  expect(await clone.files(commit).list("")).toEqual(["a"]);
});

test("what was asked of a commit before it was fetched is not remembered", async () => {
  const repository = await newRepository({ a: "1" });
  const clone = await createClones(await newDirectory()).open(remoteAt(repository.directory));
  await expect(clone.entries(repository.head)).rejects.toThrow();
  expect(await clone.texts(repository.head, ["a"])).toEqual({});
  await clone.fetch(repository.head);
  expect(await clone.entries(repository.head)).toMatchObject([{ path: "a" }]);
  expect(await clone.texts(repository.head, ["a"])).toEqual({ a: "1" });
});
