import ipaddr from "ipaddr.js";

/** `addresses` are what `host` resolves to. */
export type Destination = { host: string; port: number; addresses: string[] };

export type NetworkRule = {
  /** The operator's exceptions, each `host` or `host:port`. */
  namedHosts: string[];
  /** Of this machine's interfaces. They can be public. */
  ownAddresses: string[];
};

type Address = ipaddr.IPv4 | ipaddr.IPv6;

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
    return named.includes(address.toString()) || (isPublic(address) && !local.includes(address.toString()));
  });
}

function isPublic(address: Address): boolean {
  return address.range() === "unicast" && (address instanceof ipaddr.IPv4 || address.match(globalUnicast));
}

/** One spelling for each name and each address. */
function canonical(host: string): string {
  return parse(host)?.toString() ?? host.toLowerCase().replace(/\.$/, "");
}

/** An IPv6 address that stands for an IPv4 one is read as that. */
function parse(text: string): Address | null {
  const bare = text.replace(/^\[(.*)\]$/, "$1").replace(/%.*/, "");
  if (!ipaddr.isValid(bare)) return null;
  const address = ipaddr.process(bare);
  const translated = address instanceof ipaddr.IPv6 && address.match(nat64);
  return translated ? ipaddr.fromByteArray(address.toByteArray().slice(-4)) : address;
}
