// On macOS the engine is in a virtual machine, and a Unix socket does not cross a mount into it. A container's standard
// streams always do. So a second container listens on the proxy's port, and passes each connection on as one stream of
// an HTTP/2 session over its input and output. The command's container shares its loopback.

import { once } from "node:events";
import { createServer, type ServerHttp2Stream } from "node:http2";
import { Duplex, PassThrough } from "node:stream";
import type { Bridge } from "../launcher.ts";
import { maxConnections, proxyAddress } from "../network/proxy-port.ts";
import { SandboxError } from "../sandbox.ts";
import { supervise } from "../supervise.ts";
import type { Containers } from "./containers.ts";
import { asClause } from "./engine.ts";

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

export async function openStreamBridge(
  containers: Containers,
  image: string,
  accept: (connection: Duplex) => void,
  signal: AbortSignal,
): Promise<Bridge> {
  const invocation = containers.invocation({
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
  let stderr = "";
  const ended = supervise(invocation, {
    signal: AbortSignal.any([signal, closing.signal]),
    input,
    onStdout: (chunk) => link.push(chunk),
    onStderr(chunk) {
      stderr = `${stderr}${chunk}`.slice(-2000);
    },
  }).then(
    () => false,
    () => false,
  );
  const close = async (): Promise<void> => {
    closing.abort();
    await ended;
    link.destroy();
  };

  const late = once(AbortSignal.timeout(startWithinMs), "abort").then(() => false);
  if (await Promise.race([listening, ended, late])) return { address: invocation.name, close };
  await close();
  signal.throwIfAborted();
  throw new SandboxError(
    `The container that carries setup's network did not start: ${asClause(stderr) || "no answer"}.`,
  );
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
