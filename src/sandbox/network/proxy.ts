import type { lookup as Lookup, LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { Agent } from "node:http";
import type { LookupFunction, Socket } from "node:net";
import { networkInterfaces } from "node:os";
import type { Duplex } from "node:stream";
import { urlToHttpOptions } from "node:url";
import { type PrepareRequestFunctionOpts, RequestError, Server } from "proxy-chain";
import { reachableAddresses } from "./reachable.ts";

/** The only way out of the sandbox, for the length of one command. */
export type SetupProxy = {
  /** Serves plain HTTP and CONNECT on a connection that a bridge brought out of the sandbox. */
  accept(connection: Duplex): void;
  /** The first few, as sentences. Most clients show no more of a refusal than its status. */
  refusals: ReadonlySet<string>;
  close(): void;
};

const maxRefusals = 5;
const longestHost = 253;

/** proxy-chain drops a connection that has no remote address, as none from a bridge has. */
class BridgedServer extends Server {
  override onConnection(socket: Socket): void {
    this.registerConnection(socket);
    socket.on("error", () => socket.destroy());
  }
}

export function createProxy(namedHosts: string[]): SetupProxy {
  const refusals = new Set<string>();
  const refuse = (status: number, reason: string): RequestError => {
    if (refusals.size < maxRefusals) refusals.add(reason);
    return new RequestError(`${reason}\n`, status);
  };
  // The global agent would lend out connections that the server made for itself.
  const httpAgent = new Agent({ keepAlive: true });

  const proxy = new BridgedServer({
    async prepareRequestFunction(request) {
      if (!isWellFormed(request)) throw new RequestError("The URL is malformed.\n", 400);
      const { hostname: host, port } = request;
      const found = await lookup(host.replace(/^\[(.*)\]$/, "$1"), { all: true }).catch(() => {
        throw refuse(502, `The server could not find the address of ${host}.`);
      });
      const addresses = found.map(({ address }) => address);
      const allowed = reachableAddresses({ host, port, addresses }, { namedHosts, ownAddresses: ownAddresses() });
      const [first, ...others] = found.filter(({ address }) => allowed.includes(address));
      if (first === undefined) throw refuse(403, notPublic(`${host}:${port}`));
      if (request.request.socket.destroyed) throw new RequestError("The client has gone.\n", 400);
      return { httpAgent, dnsLookup: answerWith(first, others) };
    },
  });
  return {
    accept: (connection) => proxy.server.emit("connection", connection),
    refusals,
    close() {
      httpAgent.destroy();
      proxy.closeConnections();
    },
  };
}

function notPublic(destination: string): string {
  const fix = `To allow it, the server's operator adds ${destination} to PLANFIRST_SETUP_HOSTS.`;
  return `Setup may not reach ${destination}, which is on the server itself or not on the public internet. ${fix}`;
}

/** Node throws on a password that is wrongly percent-encoded, at a point where proxy-chain catches nothing. */
function isWellFormed({ hostname, isHttp, request }: PrepareRequestFunctionOpts): boolean {
  try {
    if (isHttp) urlToHttpOptions(new URL(request.url ?? ""));
    return hostname.length <= longestHost;
  } catch {
    return false;
  }
}

function ownAddresses(): string[] {
  return Object.values(networkInterfaces()).flatMap((entries = []) => entries.map(({ address }) => address));
}

/** The connection goes to the addresses that were judged. A second look-up could give others. */
function answerWith(first: LookupAddress, others: LookupAddress[]): typeof Lookup {
  const answer: LookupFunction = (_host, { all }, done) =>
    setImmediate(() => (all ? done(null, [first, ...others]) : done(null, first.address, first.family)));
  return answer as typeof Lookup;
}
