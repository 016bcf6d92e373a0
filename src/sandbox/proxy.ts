import type { lookup as Lookup, LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { Agent } from "node:http";
import type { LookupFunction, Socket } from "node:net";
import { networkInterfaces } from "node:os";
import type { Duplex } from "node:stream";
import { urlToHttpOptions } from "node:url";
import ipaddr from "ipaddr.js";
import { LRUCache } from "lru-cache";
import { type PrepareRequestFunctionOpts, RequestError, Server } from "proxy-chain";

const maxRefusals = 5;
const longestHost = 253;

/** proxy-chain drops a connection that has no remote address, as none from a bridge has. */
class BridgedServer extends Server {
  override onConnection(socket: Socket): void {
    this.registerConnection(socket);
    socket.on("error", () => socket.destroy());
  }
}

type SetupProxy = { accept(connection: Duplex): void; refusals: Set<string>; close(): void };

/** The only way out of the sandbox, for the length of one command. */
export function createProxy(namedHosts: string[], onRefusal?: (reason: string) => void): SetupProxy {
  const refusals = new Set<string>();
  const refuse = (status: number, reason: string): RequestError => {
    if (refusals.size < maxRefusals && !refusals.has(reason)) {
      refusals.add(reason);
      onRefusal?.(reason);
    }
    return new RequestError(`${reason}\n`, status);
  };
  // The global agent would lend out connections that the server made for itself.
  const httpAgent = new Agent({ keepAlive: true });

  // pnpm opens a connection for each package, and a resolver that drops one of so many questions stalls for seconds.
  const known = new LRUCache<string, LookupAddress[]>({
    max: 100,
    ttl: 30_000,
    ignoreFetchAbort: true,
    fetchMethod: (host) => lookup(host, { all: true }),
  });

  const proxy = new BridgedServer({
    async prepareRequestFunction(request) {
      if (!isWellFormed(request)) throw new RequestError("The URL is malformed.\n", 400);
      const { hostname: host, port } = request;
      const found = await known.forceFetch(host.replace(/^\[(.*)\]$/, "$1")).catch(() => {
        throw refuse(502, `The server could not find the address of ${host}.`);
      });
      const addresses = found.map(({ address }) => address);
      const ownAddresses = Object.values(networkInterfaces()).flatMap((all = []) => all.map(({ address }) => address));
      const allowed = reachableAddresses({ host, port, addresses }, { namedHosts, ownAddresses });
      const [first, ...others] = found.filter(({ address }) => allowed.includes(address));
      if (first === undefined) {
        const problem = `Setup may not reach ${host}:${port}, which is on the server itself or not on the public internet.`;
        throw refuse(
          403,
          `${problem} To allow it, the server's operator adds ${host}:${port} to PLANFIRST_SETUP_HOSTS.`,
        );
      }
      if (request.request.socket.destroyed) throw new RequestError("The client has gone.\n", 400);
      return { httpAgent, dnsLookup: answerWith(first, others) };
    },
  });
  return {
    /** Serves plain HTTP and CONNECT on a connection that a bridge brought out of the sandbox. */
    accept: (connection: Duplex): void => void proxy.server.emit("connection", connection),
    /** The first few, as sentences. Most clients show no more of a refusal than its status. */
    refusals,
    close() {
      httpAgent.destroy();
      proxy.closeConnections();
    },
  };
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

/** The connection goes to the addresses that were checked. A second look-up could give others. */
function answerWith(first: LookupAddress, others: LookupAddress[]): typeof Lookup {
  const answer: LookupFunction = (_host, { all }, done) =>
    setImmediate(() => (all ? done(null, [first, ...others]) : done(null, first.address, first.family)));
  return answer as typeof Lookup;
}

/** On a confined command's own loopback. Each back end has a bridge that leads from there to the server's proxy. */
export const proxyAddress = { host: "127.0.0.1", port: 31280 };

/** For one command. Each takes up to two of the server's own descriptors. */
export const maxConnections = 256;

/** Points programs at the port, for loopback too: a registry that the operator names may be there. */
export function proxyEnvironment(javaOptions = ""): Record<string, string> {
  const { host, port } = proxyAddress;
  const url = `http://${host}:${port}`;
  const names = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"];
  const java = ["http", "https"].map((scheme) => `-D${scheme}.proxyHost=${host} -D${scheme}.proxyPort=${port}`);
  return {
    ...Object.fromEntries(names.map((name) => [name, url])),
    NODE_USE_ENV_PROXY: "1",
    // Java reads no proxy variable, and Maven reads Java's properties only when told to.
    JAVA_TOOL_OPTIONS: [javaOptions, ...java, "-Daether.connector.http.useSystemProperties=true"].join(" ").trim(),
  };
}

/** `addresses` are what `host` resolves to. */
export type Destination = { host: string; port: number; addresses: string[] };

export type NetworkRule = {
  /** The operator's exceptions, each `host` or `host:port`. */
  namedHosts: string[];
  /** Of this machine's interfaces. They can be public. */
  ownAddresses: string[];
};

const globalUnicast = ipaddr.IPv6.parseCIDR("2000::/3");
const nat64 = ipaddr.IPv6.parseCIDR("64:ff9b::/96");
/** Azure serves a machine's own configuration from an address in a public range. */
const platformAddresses = ["168.63.129.16"];

/** Those of a destination's addresses to which setup may connect. */
export function reachableAddresses({ host, port, addresses }: Destination, rule: NetworkRule): string[] {
  const named = rule.namedHosts.flatMap((entry) => {
    const [, name = entry, onlyPort = port] = /^(.+):(\d+)$/.exec(entry) ?? [];
    return Number(onlyPort) === port ? [canonical(name)] : [];
  });
  if (named.includes(canonical(host))) return addresses;

  const local = [...rule.ownAddresses, ...platformAddresses].map(canonical);
  return addresses.filter((text) => {
    const address = parse(text);
    if (address === null) return false;
    const isPublic = address.range() === "unicast" && (address instanceof ipaddr.IPv4 || address.match(globalUnicast));
    return named.includes(address.toString()) || (isPublic && !local.includes(address.toString()));
  });
}

/** One spelling for each name and each address. */
function canonical(host: string): string {
  return parse(host)?.toString() ?? host.toLowerCase().replace(/\.$/, "");
}

/** An IPv6 address that stands for an IPv4 one is read as that. */
function parse(text: string): ipaddr.IPv4 | ipaddr.IPv6 | null {
  const bare = text.replace(/^\[(.*)\]$/, "$1").replace(/%.*/, "");
  if (!ipaddr.isValid(bare)) return null;
  const address = ipaddr.process(bare);
  const translated = address instanceof ipaddr.IPv6 && address.match(nat64);
  return translated ? ipaddr.fromByteArray(address.toByteArray().slice(-4)) : address;
}
