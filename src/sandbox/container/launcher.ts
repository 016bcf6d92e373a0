import { once } from "node:events";
import { createServer, type ServerHttp2Stream } from "node:http2";
import { Duplex, PassThrough } from "node:stream";
import { accountMounts, type Bridge, confinedPaths, type Launcher, workspaceMounts } from "../launcher.ts";
import { sizeLimits, withinOwn } from "../limits.ts";
import { boundedOutput } from "../output.ts";
import { maxConnections, proxyAddress } from "../proxy.ts";
import { SandboxError } from "../sandbox.ts";
import { supervise } from "../supervise.ts";
import { asClause, type Containers, mountOption, variableOptions } from "./engine.ts";

/**
 * A container's first process: when it ends, so do the others. Nothing is written to a command's input, which
 * closes only when the server dies: the engine would otherwise let the command run on. A background job would start
 * with two signals ignored.
 */
const commandScript = `
trap 'exit 143' TERM
{ read -r _; kill $$; } <&0 &
(trap - INT QUIT; exec "$@") < /dev/null &
wait $! 2> /dev/null`;

/** The same for a program that reads that input. */
const attachedScript = `
trap 'exit 143' TERM
exec 3<&0
(trap - INT QUIT; exec "$@" < <(cat <&3; kill $$) 3<&-) &
wait $! 2> /dev/null`;

/** `images.bridge` has Node. `directory` receives two small files. */
export async function createContainerLauncher(
  containers: Containers,
  images: { command: string; bridge: string },
  directory: string,
): Promise<Launcher> {
  const { engine, account, limits } = containers;
  const accountFiles = await accountMounts(directory, account);
  // Outside a user namespace of its own, the processes of the whole account would count.
  const limitsProcesses = engine.rootless && !engine.countsProcesses;
  const setLimits = sizeLimits(limits) + (limitsProcesses ? ` -u ${withinOwn("processes", limits.processes)}` : "");
  return {
    name: engine.program,
    confines: true,
    memoryMb: limits.memoryMb,
    inside: () => confinedPaths,
    openBridge: (_host, accept, signal) => openStreamBridge(containers, images.bridge, accept, signal),
    hostProcess(host, launch) {
      const { env, secretEnv = {} } = launch;
      const untrusted = launch.attached ? attachedScript : commandScript;
      const script = `${setLimits} || exit\n${launch.trustedGit ? 'exec "$@"' : untrusted}`;
      const hostProcess = containers.hostProcess({
        image: images.command,
        beside: launch.bridge,
        options: [
          ...[...accountFiles, ...workspaceMounts(host, launch)].map(mountOption),
          ...[`--workdir=${confinedPaths.work}`, ...variableOptions(env, Object.keys(secretEnv))],
        ],
        // With -p, bash takes no start-up file, option or function from the repository's variables.
        argv: ["/bin/bash", "--norc", "-p", "-c", script, "bash", ...launch.argv],
      });
      return { ...hostProcess, env: { ...hostProcess.env, ...secretEnv } };
    },
  };
}

// On macOS the engine is in a virtual machine, and a Unix socket does not cross a mount into it. A container's standard
// streams always do. So a second container listens on the proxy's port, and passes each connection on as one stream of
// an HTTP/2 session over its input and output. The command's container shares its loopback.

/** HTTP/2's own 64 KiB would make a download wait for the engine's relay at every step. */
const windowBytes = 4 * 2 ** 20;

const startWithinMs = 120_000;

const forwarder = `
const net = require("net");
const input = new net.Socket({ fd: 0, writable: false }).on("end", () => process.exit());
const output = new net.Socket({ fd: 1, readable: false });
const link = new (require("stream").Duplex)({ read() {}, write: (data, _, done) => output.write(data, done) });
input.on("data", (data) => link.push(data));
let session;
net.createServer({ allowHalfOpen: true }, (client) => {
  const stream = session.request({ ":method": "POST" });
  client.on("error", () => {}).on("close", (failed) => failed && stream.destroy()).pipe(stream);
  stream.on("error", () => client.destroy()).on("close", () => client.end()).pipe(client);
}).listen(${proxyAddress.port}, "${proxyAddress.host}", () => {
  const options = { createConnection: () => link, settings: { initialWindowSize: ${windowBytes} } };
  session = require("http2").connect("http://proxy", options, () => session.setLocalWindowSize(${windowBytes}));
});`;

async function openStreamBridge(
  containers: Containers,
  image: string,
  accept: (connection: Duplex) => void,
  signal: AbortSignal,
): Promise<Bridge> {
  const hostProcess = containers.hostProcess({
    image,
    options: ["--env=NODE_OPTIONS="],
    argv: ["node", "-e", forwarder],
  });
  const input = new PassThrough();
  const link = new Duplex({ read() {}, write: (data, _encoding, done) => void input.write(data, done) });
  const server = createServer({ settings: { maxConcurrentStreams: maxConnections } });
  server.on("stream", (stream: ServerHttp2Stream) => {
    if (stream.destroyed) return;
    stream.respond();
    accept(asSocket(stream));
  });
  const listening = new Promise<true>((resolve) =>
    server.on("session", (session) => session.once("remoteSettings", () => resolve(true))),
  );
  server.emit("connection", link);

  const closing = new AbortController();
  const stderr = boundedOutput(1024, 1024);
  const ended = supervise(hostProcess, {
    signal: AbortSignal.any([signal, closing.signal]),
    input,
    onStdout: (chunk) => link.push(chunk),
    onStderr: stderr.add,
  }).catch(() => null);
  const close = async (): Promise<void> => {
    closing.abort();
    await ended;
    link.destroy();
  };

  const late = once(AbortSignal.timeout(startWithinMs), "abort");
  if ((await Promise.race([listening, ended, late])) === true) return { address: hostProcess.name, close };
  await close();
  signal.throwIfAborted();
  const cause = asClause(stderr.finish()) || "no answer";
  throw new SandboxError(`The container that carries setup's network did not start: ${cause}.`);
}

/**
 * An HTTP server writes a response's head as a string, in one batch with the body. Node's HTTP/2 stream then sends
 * other bytes of the server's memory in place of the first ones. This turns every string into a buffer beforehand.
 */
function asSocket(stream: ServerHttp2Stream): Duplex {
  const connection = Duplex.from({ readable: stream, writable: stream });
  stream.on("error", () => connection.destroy());
  // The proxy uses this much more of a socket.
  stream.on("timeout", () => connection.emit("timeout"));
  return Object.assign(connection, { setTimeout: (ms: number) => stream.setTimeout(ms) });
}
