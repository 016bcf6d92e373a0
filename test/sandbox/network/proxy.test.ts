import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { mkdir, readdir } from "node:fs/promises";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openSocketBridge } from "../../../src/sandbox/bubblewrap.ts";
import { createProxy } from "../../../src/sandbox/proxy.ts";
import { useScratch } from "../../git/scratch.ts";
import { aServer } from "./loopback-server.ts";

vi.mock("node:dns/promises", { spy: true });

const { newDirectory } = useScratch();
const get = (target: string) => `GET ${target} HTTP/1.1\r\nHost: registry\r\nConnection: close\r\n\r\n`;
const requests = {
  "plain HTTP": (host: string) => get(`http://${host}/`),
  CONNECT: (host: string) => `CONNECT ${host} HTTP/1.1\r\n\r\n${get("/")}`,
};

async function aProxy(namedHosts: string[]) {
  const proxy = createProxy(namedHosts);
  const bridge = await openSocketBridge(await newDirectory(), proxy.accept);
  onTestFinished(proxy.close);
  onTestFinished(bridge.close);
  const ask = (request: string) => {
    const socket = connect(bridge.address);
    socket.write(request);
    return text(socket);
  };
  return { ...proxy, ask, address: bridge.address };
}

describe.runIf(process.platform === "linux")("the proxy", () => {
  describe.each(Object.entries(requests))("%s", (_, requestFor) => {
    test("reaches a named port, and refuses its neighbour with the setting to change", async () => {
      const [named, other] = [await aServer(() => "hello"), await aServer(() => "hello")];
      const { ask, refusals } = await aProxy([named.host]);
      expect(await ask(requestFor(named.host))).toContain("hello");
      expect(await ask(requestFor(other.host))).toMatch(/^HTTP\/1.1 403 .*PLANFIRST_SETUP_HOSTS/s);
      expect([...refusals]).toEqual([expect.stringContaining(`adds ${other.host} to PLANFIRST_SETUP_HOSTS`)]);
      expect(other.paths).toEqual([]);
    });

    test("refuses loopback by its name and as IPv6", async () => {
      const { port, paths } = await aServer(() => "hello");
      const { ask } = await aProxy([]);
      for (const host of ["localhost", "[::ffff:127.0.0.1]"]) {
        expect(await ask(requestFor(`${host}:${port}`))).toMatch(/^HTTP\/1.1 403 /);
      }
      expect(paths).toEqual([]);
    });

    test("connects to the address that it allowed, and asks for no second answer", async () => {
      const refused = await aServer(() => "refused");
      await aServer(() => "allowed", "127.0.0.2", refused.port);
      vi.mocked(lookup).mockResolvedValueOnce(["127.0.0.1", "127.0.0.2"].map((address) => ({ address, family: 4 })));
      const { ask } = await aProxy(["127.0.0.2"]);
      expect(await ask(requestFor(`localhost:${refused.port}`))).toContain("allowed");
      expect(refused.paths).toEqual([]);
    });

    test("looks a host up once for many connections", async () => {
      const { host } = await aServer(() => "hello");
      const { ask } = await aProxy([host]);
      vi.mocked(lookup).mockClear();
      await Promise.all([1, 2, 3].map(() => ask(requestFor(host))));
      expect(lookup).toHaveBeenCalledTimes(1);
    });

    test("says so when a name has no address", async () => {
      const { port } = await aServer(() => "hello");
      vi.mocked(lookup).mockRejectedValueOnce(new Error("ENOTFOUND"));
      const { ask, refusals } = await aProxy([]);
      expect(await ask(requestFor(`localhost:${port}`))).toMatch(/^HTTP\/1.1 502 /);
      expect([...refusals]).toEqual(["The server could not find the address of localhost."]);
    });
  });

  test("answers a malformed request with 400, and goes on serving", async () => {
    const { host } = await aServer(() => "hello");
    const { ask } = await aProxy([host]);
    for (const request of ["nonsense\r\n\r\n", get("/"), get(`ftp://${host}/`), get(`http://me:100%@${host}/`)]) {
      expect(await ask(request)).toMatch(/^HTTP\/1.1 400 /);
    }
    expect(await ask(get(`http://${host}/`))).toContain("hello");
  });

  test("ends open tunnels when it closes", async () => {
    const { host } = await aServer(() => "hello");
    const proxy = await aProxy([host]);
    const socket = connect(proxy.address);
    socket.write(`CONNECT ${host} HTTP/1.1\r\n\r\n`);
    expect(String(await once(socket, "data"))).toMatch(/^HTTP\/1.1 200 /);
    await Promise.all([once(socket, "close"), proxy.close()]);
  });

  test("works in a directory whose path is too long for a socket, and leaves nothing there", async () => {
    const directory = join(await newDirectory(), "long".repeat(30));
    await mkdir(directory);
    const bridge = await openSocketBridge(directory, () => {});
    expect((await readdir(directory)).map((name) => join(directory, name))).toEqual([bridge.address]);
    await bridge.close();
    expect(await readdir(directory)).toEqual([]);
  });
});
