import { sign } from "node:crypto";
import { once } from "node:events";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { Octokit } from "@octokit/rest";
import { expect, onTestFinished } from "vitest";
import { runGit } from "./git/run.ts";
import { type StandIn, type StandInOptions, startStandIn } from "./stand-in.ts";

export const numbered = (count: number): string[] => Array.from({ length: count }, (_, index) => `line ${index + 1}`);
export const textOf = (lines: string[]): string => `${lines.join("\n")}\n`;

export async function git(dir: string, ...args: string[]): Promise<string> {
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_TERMINAL_PROMPT: "0" };
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  return (await runGit(env, ["-C", dir, ...identity, ...args])).toString().trim();
}

export async function aFolder(): Promise<string> {
  const dir = await mkdtemp(join(tmpdir(), "stand-in-test-"));
  onTestFinished(() => rm(dir, { recursive: true, force: true }));
  return dir;
}

export async function commitFiles(dir: string, files: Record<string, string>): Promise<void> {
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(dir, path)), { recursive: true });
    await writeFile(join(dir, path), content);
  }
  await git(dir, "add", ".");
  await git(dir, "commit", "-m", `Write ${Object.keys(files).join(", ")}`);
}

/** On the branch `trunk`, so that nothing can pass by assuming `main`. */
export async function aRepository(): Promise<string> {
  const dir = await aFolder();
  await git(dir, "init", "--initial-branch=trunk");
  await commitFiles(dir, { "README.md": "# Sample\n", "src/long.txt": textOf(numbered(30)) });
  return dir;
}

export function aJwt({ env }: StandIn, claims: object = {}, key = env.PRIVATE_KEY): string {
  const now = Math.floor(Date.now() / 1000);
  const parts = [{ alg: "RS256" }, { iss: Number(env.APP_ID), iat: now - 30, exp: now + 540, ...claims }];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  return `${signed}.${sign("sha256", Buffer.from(signed), key).toString("base64url")}`;
}

async function aReceiver() {
  const received: { headers: IncomingHttpHeaders; body: string }[] = [];
  const server = createServer(async (request, response) => {
    received.push({ headers: request.headers, body: await text(request) });
    response.end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return { received, server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/hooks` };
}

/** A stand-in with a client for each actor. The test fails if it leaves a schema violation behind. */
export async function aGitHub(source?: string, options: Partial<StandInOptions> = {}) {
  const from = source ?? (await aRepository());
  const receiver = await aReceiver();
  const standIn = await startStandIn({ from, webhookUrl: receiver.url, validate: true, ...options });
  onTestFinished(async () => {
    await standIn.close();
    expect(standIn.violations).toEqual([]);
  });

  const quiet = () => {};
  const log = { debug: quiet, info: quiet, warn: quiet, error: quiet };
  const client = (auth?: string) => new Octokit({ baseUrl: standIn.apiUrl, auth, log });
  const [owner = "", name = ""] = standIn.repo.split("/");
  const repo = { owner, repo: name };
  const jwt = client(aJwt(standIn));
  const installation_id = (await jwt.apps.getRepoInstallation(repo)).data.id;
  const mint = async (narrowing = {}) =>
    (await jwt.apps.createInstallationAccessToken({ installation_id, ...narrowing })).data.token;
  const appToken = await mint();
  const app = client(appToken);
  const maintainer = client(standIn.tokens.maintainer);

  const headOf = async (branch: string) => (await app.git.getRef({ ...repo, ref: `heads/${branch}` })).data.object.sha;

  async function branch(name: string): Promise<void> {
    await app.git.createRef({ ...repo, ref: `refs/heads/${name}`, sha: await headOf("trunk") });
  }

  async function commit(branch: string, files: Record<string, string>, by = maintainer): Promise<string> {
    const parent = await headOf(branch);
    const edits = Object.entries(files).map(([path, content]) => ({ path, content, mode: "100644" as const }));
    const tree = (await by.git.createTree({ ...repo, base_tree: parent, tree: edits })).data.sha;
    const { sha } = (await by.git.createCommit({ ...repo, message: "Change", tree, parents: [parent] })).data;
    await by.git.updateRef({ ...repo, ref: `heads/${branch}`, sha });
    return sha;
  }

  /** The app's pull request from the branch `plan`, which by default adds ten lines in `plan.md`. */
  async function aPull(files: Record<string, string> = { "plan.md": textOf(numbered(10)) }, fields = {}) {
    await branch("plan");
    const head = await commit("plan", files, app);
    const { data } = await app.pulls.create({ ...repo, title: "Plan", head: "plan", base: "trunk", ...fields });
    return { pull: { ...repo, pull_number: data.number }, head, id: data.node_id };
  }

  let seen = 0;
  /** The names of the events since the last call. */
  function newEvents(): string[] {
    const fresh = standIn.deliveries.slice(seen);
    seen = standIn.deliveries.length;
    return fresh.map(({ event, action }) => (action ? `${event}.${action}` : event));
  }

  return {
    ...{ standIn, from, receiver, repo, client, mint, appToken, jwt, app, maintainer },
    reviewer: client(standIn.tokens.reviewer),
    outsider: client(standIn.tokens.outsider),
    remote: (token: string) => standIn.gitUrl.replace("//", `//x-access-token:${token}@`),
    lastPayload: (event: string) => standIn.deliveries.findLast((delivery) => delivery.event === event)?.payload,
    ...{ headOf, branch, commit, aPull, newEvents },
  };
}

export function refusal(status: number, message = ""): object {
  return { status, message: expect.stringContaining(message) };
}
