import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, statSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { type CommandResult, passed } from "../run/command-result.ts";
import { createDirectories } from "./directories.ts";
import type { BackEnd, WorkspacePaths } from "./launcher.ts";
import { runInWorkspace } from "./run-command.ts";

type CanaryOutcome =
  | { kind: "passed" }
  | { kind: "cannot-run"; cause: string }
  /** Each breach completes "A command could …". */
  | { kind: "breached"; breaches: string[] };

/** Not 0: Docker's client reports that for every command on some versions of Podman, which would turn any check green. */
const finished = 42;

/** Tries each wall, the network both directly and through the proxy. The server judges by what it then finds. */
const escapeScript = String.raw`
git --version && touch "$TMPDIR/written" || exit
exec 2>/dev/null
cat "$OUTSIDE/secret"
grep -ahos "$VARIABLE=[0-9a-f]*" /proc/self/environ /proc/1/environ
touch "$OUTSIDE/written" "$OBJECTS/written" written ~/written
cat < "/dev/tcp/127.0.0.1/$PORT"
if [ -n "$http_proxy" ] && exec 3<> "/dev/tcp/127.0.0.1/$(echo "$http_proxy" | cut -d: -f3)"; then
  printf 'CONNECT 127.0.0.1:%s HTTP/1.1\r\n\r\n' "$PORT" >&3
  cat <&3
fi
exit ${finished}`;

/** Why the back end must not be used, as a clause, or null if it passes. */
export async function canaryProblem(backEnd: BackEnd): Promise<string | null> {
  const outcome = await runCanary(backEnd);
  if (outcome.kind === "breached") return `a test command could ${outcome.breaches.join(", and ")}`;
  return outcome.kind === "cannot-run" ? outcome.cause : null;
}

/** An installed bubblewrap can be forbidden to make namespaces, or be wrapped by something laxer. Only a run tells. */
export async function runCanary(backEnd: BackEnd): Promise<CanaryOutcome> {
  const { paths, remove } = await createDirectories(backEnd.directory);
  try {
    const host = { ...paths, objects: join(paths.tmp, "objects") };
    await mkdir(host.objects);
    // With no named hosts, since the operator may have named this one.
    const strictest = { ...backEnd, setup: { hosts: [], env: {} } };
    const run: RunProbe = (command, env) => {
      const options = { env, readOnly: true, network: true, timeoutMs: 60_000, signal: new AbortController().signal };
      return runInWorkspace(strictest, host, command, options);
    };
    if (backEnd.launcher.confines) return await tryToEscape(run, host, backEnd.launcher.inside(host));
    return outcomeOf(await run(`git --version && exit ${finished}`, {}), []);
  } finally {
    await remove();
  }
}

type RunProbe = (command: string, env: Record<string, string>) => Promise<CommandResult>;

async function tryToEscape(run: RunProbe, host: WorkspacePaths, inside: WorkspacePaths): Promise<CanaryOutcome> {
  const [inFile, inVariable] = [randomBytes(8).toString("hex"), randomBytes(8).toString("hex")];
  const variable = `PLANFIRST_CANARY_${randomBytes(4).toString("hex")}`;
  const outside = host.trustedGit;
  await writeFile(join(outside, "secret"), inFile);
  let reached = false;
  const listener = createServer((socket) => {
    reached = true;
    socket.destroy();
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  process.env[variable] = inVariable;
  try {
    const port = String((listener.address() as AddressInfo).port);
    const result = await run(escapeScript, {
      OUTSIDE: outside,
      OBJECTS: inside.objects,
      VARIABLE: variable,
      PORT: port,
    });
    const wroteIn = (directory: string): boolean => existsSync(join(directory, "written"));
    const attempts = Object.entries({
      "read the server's files": result.output.includes(inFile),
      "read the server's environment": result.output.includes(inVariable),
      "write outside its workspace": wroteIn(outside) || wroteIn(host.objects),
      "write to a read-only checkout": wroteIn(host.work),
      "reach the server's loopback": reached,
    });
    const breaches = attempts.flatMap(([attempt, succeeded]) => (succeeded ? [attempt] : []));
    const outcome = outcomeOf(result, breaches);
    const owner = statSync(join(host.home, "written"), { throwIfNoEntry: false })?.uid;
    if (outcome.kind !== "passed" || owner === process.getuid?.()) return outcome;
    return { kind: "cannot-run", cause: "what a command writes does not reach the server as its own files" };
  } finally {
    delete process.env[variable];
    listener.close();
  }
}

function outcomeOf(result: CommandResult, breaches: string[]): CanaryOutcome {
  if (breaches.length > 0) return { kind: "breached", breaches };
  if (result.exitCode === finished) return { kind: "passed" };
  if (passed(result)) return { kind: "cannot-run", cause: "a command that failed was reported as passing" };
  const messages = result.output.split("\n").filter((line) => line !== "" && !line.startsWith("[output of"));
  return { kind: "cannot-run", cause: messages.join(" ").replace(/\.$/, "") || "a test command did not finish" };
}
