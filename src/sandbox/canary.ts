import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, statSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { type CommandResult, passed } from "../run/command-result.ts";
import { createDirectories } from "./directories.ts";
import type { BackEnd, Launch, WorkspacePaths } from "./launcher.ts";
import { runCommand } from "./run-command.ts";

/** Not 0: Docker's client reports that for every command on some versions of Podman, which would turn any check green. */
const finished = 42;

/** Tries each way out, the network both directly and through the proxy. The server then looks for the traces. */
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

/**
 * Why the back end must not be used, as a clause, or null if it passes. An installed bubblewrap can be forbidden to make
 * namespaces, or be wrapped by something laxer, so only a real command tells.
 */
export async function canaryProblem(backEnd: BackEnd): Promise<string | null> {
  const { paths, remove } = await createDirectories(backEnd.directory);
  try {
    const host = { ...paths, objects: join(paths.tmp, "objects") };
    await mkdir(host.objects);
    if (backEnd.launcher.confines) return await tryToEscape(backEnd, host);
    return whyUnfinished(await run(backEnd, host, `git --version && exit ${finished}`, {}));
  } finally {
    await remove();
  }
}

function run(backEnd: BackEnd, host: WorkspacePaths, command: string, env: Launch["env"]): Promise<CommandResult> {
  const options = { env, readOnly: true, network: true, timeoutMs: 60_000, signal: new AbortController().signal };
  // With no named hosts, since the operator may have named this one.
  return runCommand({ ...backEnd, setup: { hosts: [], env: {} } }, host, command, options);
}

async function tryToEscape(backEnd: BackEnd, host: WorkspacePaths): Promise<string | null> {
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
    const env = { OUTSIDE: outside, OBJECTS: backEnd.launcher.inside(host).objects, VARIABLE: variable, PORT: port };
    const result = await run(backEnd, host, escapeScript, env);
    const wroteIn = (directory: string): boolean => existsSync(join(directory, "written"));
    const breaches = [
      result.output.includes(inFile) && "read the server's files",
      result.output.includes(inVariable) && "read the server's environment",
      (wroteIn(outside) || wroteIn(host.objects)) && "write outside its workspace",
      wroteIn(host.work) && "write to a read-only checkout",
      reached && "reach the server's loopback",
    ].filter(Boolean);
    if (breaches.length > 0) return `a test command could ${breaches.join(", and ")}`;
    const isOwnFile = statSync(join(host.home, "written"), { throwIfNoEntry: false })?.uid === process.getuid?.();
    if (result.exitCode !== finished || isOwnFile) return whyUnfinished(result);
    return "what a command writes does not reach the server as its own files";
  } finally {
    delete process.env[variable];
    listener.close();
  }
}

function whyUnfinished(result: CommandResult): string | null {
  if (result.exitCode === finished) return null;
  if (passed(result)) return "a command that failed was reported as passing";
  const messages = result.output.split("\n").filter((line) => line !== "" && !line.startsWith("[output of"));
  return messages.join(" ").replace(/\.$/, "") || "a test command did not finish";
}
