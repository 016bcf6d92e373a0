import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { deflate } from "node:zlib";
import { gitEnv } from "./run.ts";

export type Sha = string;
export type GitObject = { type: "blob" | "tree" | "commit" | "tag"; content: Buffer };

export const NO_SHA: Sha = "0".repeat(40);
export const EMPTY_TREE: Sha = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

export const isSha = (text: string): boolean => /^[0-9a-f]{40}$/.test(text);

/** A bare repository's objects. One `git cat-file` serves every read, and writes need no process at all. */
export type Objects = {
  dir: string;
  /** Takes a full or abbreviated SHA. */
  read(sha: string): Promise<(GitObject & { sha: Sha }) | undefined>;
  write(object: GitObject): Promise<Sha>;
  close(): Promise<void>;
};

type Found = Awaited<ReturnType<Objects["read"]>>;

export function openObjects(dir: string): Objects {
  const child = spawn("git", ["cat-file", "--batch"], { env: gitEnv(dir), stdio: ["pipe", "pipe", "ignore"] });
  const exited = new Promise<void>((resolve) => child.on("close", () => resolve()));
  // A write to a reader that has died surfaces in `pull`.
  child.stdin.on("error", () => {});
  const output: AsyncIterator<Buffer> = child.stdout[Symbol.asyncIterator]();
  const cache = new Map<Sha, Found>();
  let unread: Buffer = Buffer.alloc(0);
  let turn: Promise<unknown> = Promise.resolve();

  async function pull(size: number): Promise<void> {
    const chunks = [unread];
    for (let length = unread.length; length < size; ) {
      const next = await output.next();
      if (next.done) throw new Error("git cat-file stopped");
      chunks.push(next.value);
      length += next.value.length;
    }
    if (chunks.length > 1) unread = Buffer.concat(chunks);
  }

  async function take(size: number): Promise<Buffer> {
    await pull(size + 1);
    const taken = unread.subarray(0, size);
    unread = unread.subarray(size + 1);
    return taken;
  }

  async function ask(name: string): Promise<Found> {
    child.stdin.write(`${name}\n`);
    while (!unread.includes("\n")) await pull(unread.length + 1);
    const [sha = "", type, size] = (await take(unread.indexOf("\n"))).toString().split(" ");
    if (size === undefined) return undefined;
    const found = { sha, type: type as GitObject["type"], content: await take(Number(size)) };
    if (type !== "blob") cache.set(sha, found);
    return found;
  }

  return {
    dir,
    async read(sha) {
      if (!/^[0-9a-f]{7,40}$/.test(sha)) return undefined;
      if (cache.has(sha)) return cache.get(sha);
      const answer = turn.then(() => ask(sha));
      turn = answer.catch(() => {});
      return answer;
    },
    async write({ type, content }) {
      const stored = Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]);
      const sha = createHash("sha1").update(stored).digest("hex");
      const folder = join(dir, "objects", sha.slice(0, 2));
      const draft = join(dir, "objects", `tmp_${sha}`);
      await mkdir(folder, { recursive: true });
      await writeFile(draft, await promisify(deflate)(stored));
      await rename(draft, join(folder, sha.slice(2)));
      if (type !== "blob") cache.set(sha, { sha, type, content });
      return sha;
    },
    close() {
      child.stdin.end();
      child.stdout.destroy();
      return exited;
    },
  };
}
