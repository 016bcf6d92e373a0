import { expect, test } from "vitest";
import { type NetworkRule, reachableAddresses } from "../../../src/sandbox/proxy.ts";

// The rule is a pure function: nothing here is resolved or connected to.

const [publicV4, publicV6] = ["93.184.215.14", "2606:2800:21f::1"];
const reachable = (host: string, addresses: string[], rule: Partial<NetworkRule> = {}) =>
  reachableAddresses({ host, port: 443, addresses }, { namedHosts: [], ownAddresses: [], ...rule });

test.each([publicV4, publicV6, `::ffff:${publicV4}`, `64:ff9b::${publicV4}`, "172.32.0.1", "100.128.0.1"])(
  "the public address %s is reachable",
  (address) => expect(reachable("registry.example", [address])).toEqual([address]),
);

test.each(
  Object.entries({
    loopback: ["127.0.0.1", "127.255.0.9", "::1", "0:0:0:0:0:0:0:1", "0.0.0.0", "0.1.2.3", "::"],
    private: ["10.0.0.7", "172.16.0.1", "172.31.255.255", "192.168.1.1", "100.64.0.1", "fd00::1", "FC00::1", "fec0::1"],
    "link-local or a cloud's own": ["169.254.169.254", "fe80::1", "fe80::1%eth0", "100.100.100.200", "168.63.129.16"],
    "not for one host": ["224.0.0.1", "255.255.255.255", "ff02::1"],
    reserved: ["192.0.0.192", "198.18.0.1", "203.0.113.1", "240.0.0.1", "2001:db8::1", "100::1", "4000::1"],
    "IPv4 in another spelling": ["2130706433", "0x7f000001", "0177.0.0.1", "127.1", "0xa.0.0.7"],
    "IPv4 inside IPv6": ["::ffff:127.0.0.1", "::ffff:a00:7", "::7f00:1", "64:ff9b::a00:7", "2002:a00:7::", "2001::1"],
    unreadable: ["", "registry.example", "1.2.3.4.5"],
  }),
)("an address that is %s is refused", (_, addresses) => {
  expect(reachable("registry.example", addresses)).toEqual([]);
});

test("this machine's public addresses are refused, however they are spelt", () => {
  const spellings = [publicV4, `::ffff:${publicV4}`, `64:ff9b::${publicV4}`, "2606:2800:021F:0:0:0:0:1"];
  expect(reachable("registry.example", spellings, { ownAddresses: [publicV4, publicV6] })).toEqual([]);
});

test("of a name's addresses, only the public ones are used", () => {
  expect(reachable("registry.example", ["10.0.0.7", publicV4, "::1"])).toEqual([publicV4]);
});

test.each([
  ["npm.internal", "npm.internal", "10.0.0.7", true],
  ["NPM.internal:443", "npm.internal.", "10.0.0.7", true],
  ["10.0.0.7", "npm.internal", "10.0.0.7", true],
  ["[0:0::1]:443", "[::1]", "::1", true],
  ["[::1]", "[::1]", "::1", true],
  ["npm.internal:4873", "npm.internal", "10.0.0.7", false],
  ["npm.internal", "other.npm.internal", "10.0.0.7", false],
  ["npm.internal", "10.0.0.7", "10.0.0.7", false],
  ["10.0.0.7", "10.0.0.70", "10.0.0.70", false],
])("with %s named, port 443 of %s at %s is reachable: %s", (named, host, address, allowed) => {
  expect(reachable(host, [address], { namedHosts: [named] })).toEqual(allowed ? [address] : []);
});
