// Few programs can use a proxy on a Unix socket, so inside bubblewrap a port of its own loopback leads there.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { open } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import type { Bridge } from "../launcher.ts";
import { maxConnections, proxyAddress } from "./proxy-port.ts";

const forwarder = `
const net = require("node:net");
net.createServer({ allowHalfOpen: true }, (client) => {
  const proxy = net.connect({ path: process.argv[1], allowHalfOpen: true });
  client.on("error", () => proxy.destroy()).pipe(proxy).on("error", () => client.destroy()).pipe(client);
}).listen(${proxyAddress.port}, "${proxyAddress.host}", () => console.log("ready"));`;

/** The forwarder gets no variables, since NODE_OPTIONS is the repository's to set. It ends with the sandbox. */
const startScript = `read -r _ < <(/usr/bin/env -i "$1" -e "$2" "$3" &) || exit; shift 3; exec "$@"`;

/** Starts `argv` once the port leads to `socket`, which is a path inside the sandbox. */
export function behindBridge(socket: string, argv: string[]): string[] {
  return ["/bin/bash", "--norc", "-c", startScript, "bash", process.execPath, forwarder, socket, ...argv];
}

/** Listens on a new socket in `directory`. Linux only. */
export async function openSocketBridge(directory: string, accept: (connection: Duplex) => void): Promise<Bridge> {
  const server = createServer({ allowHalfOpen: true }, accept);
  server.maxConnections = maxConnections;
  // A socket's path has at most 107 bytes. By way of a descriptor it is short, wherever the directory is.
  const handle = await open(directory, "r");
  const name = `${randomUUID()}.sock`;
  try {
    await once(server.listen(`/proc/self/fd/${handle.fd}/${name}`), "listening");
  } catch (error) {
    await handle.close();
    throw error;
  }
  return {
    address: join(directory, name),
    async close() {
      server.close();
      await handle.close();
    },
  };
}
