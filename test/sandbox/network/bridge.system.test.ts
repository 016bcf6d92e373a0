import { randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { onEachThatConfines } from "../back-ends.ts";
import { aServer } from "./loopback-server.ts";

const network = { network: true };

describe("with a loopback registry named", () =>
  onEachThatConfines(
    ({ open, newRepository, wanted }) => {
      const having = async (probe: string, skip: (condition: boolean, note: string) => void) => {
        const workspace = await open();
        skip((await workspace.run(probe)).exitCode !== 0, `\`${probe}\` fails here`);
        return workspace;
      };

      test("curl downloads from it, plainly and through a tunnel, but only with network", async ({ skip }) => {
        const { sh, run } = await having("curl --version", skip);
        const file = randomBytes(3 * 2 ** 20);
        const { url } = await aServer(() => file);
        const download = `curl -fsS ${url} | wc -c; curl -fsS --proxytunnel ${url} | wc -c`;
        expect(await sh(download, network)).toBe(`${file.length}\n${file.length}\n`);
        expect((await run(`curl -fsS ${url}`)).output).toMatch(/Failed to connect/);
      });

      test("many connections at once each get their own answer, and one that is dropped harms no other", async ({
        skip,
      }) => {
        const { sh } = await having("curl --version", skip);
        const { url } = await aServer((path) => (path === "/large" ? randomBytes(8 * 2 ** 20) : `${path}\n`));
        const dropped = `{ curl -s ${url}/large || true; } | head -c 1 > /dev/null`;
        const output = await sh(
          `${dropped}; curl -fs --no-progress-meter --parallel --parallel-immediate '${url}/[10-49]'`,
          network,
        );
        expect(output.trim().split("\n").sort()).toEqual(Array.from({ length: 40 }, (_, index) => `/${10 + index}`));
      });

      test("git clones from it", async () => {
        const { directory } = await newRepository({ "a.txt": "cloned" });
        await execa("git", ["update-server-info"], { cwd: directory });
        const { url } = await aServer((path) => {
          const file = join(directory, ".git", path.replace(/\?.*/, ""));
          return existsSync(file) ? readFileSync(file) : undefined;
        });
        expect(await (await open()).sh(`git clone -q ${url} copy; cat copy/a.txt`, network)).toBe("cloned");
      });

      test("npm asks it, and leaves no log in the home", async ({ skip }) => {
        const { sh } = await having("command -v npm", skip);
        const versions = { "1.2.3": { name: "pad", version: "1.2.3" } };
        const { url } = await aServer(() =>
          JSON.stringify({ name: "pad", "dist-tags": { latest: "1.2.3" }, versions }),
        );
        expect(await sh(`npm view pad version --registry ${url} --no-update-notifier`, network)).toBe("1.2.3\n");
        expect(await sh("find ~ -name '*.log'")).toBe("");
      });

      // The test image has no Python.
      if (wanted === "bubblewrap")
        test("pip asks it", async ({ skip }) => {
          const { sh } = await having("python3 -c 'import pip'", skip);
          const { url } = await aServer(() => '<!DOCTYPE html><a href="/pad-1.2.3.tar.gz">pad-1.2.3.tar.gz</a>');
          const command = `python3 -m pip index versions pad --index-url ${url} --disable-pip-version-check`;
          expect(await sh(command, network)).toContain("pad (1.2.3)");
        });
    },
    { setup: { hosts: ["127.0.0.1"], env: {} } },
  ));

describe("with no host named", () =>
  onEachThatConfines(({ open }) => {
    test("a refusal ends the command's output, whatever the client shows of it", async () => {
      const { url, host, paths } = await aServer(() => "");
      const result = await (await open()).run(`git ls-remote ${url}`, network);
      expect(result.exitCode).not.toBe(0);
      expect(result.output.split("\n").at(-2)).toBe(
        `[Setup may not reach ${host}, which is on the server itself or not on the public internet. To allow it, the server's operator adds ${host} to PLANFIRST_SETUP_HOSTS.]`,
      );
      expect(paths).toEqual([]);
    });

    test("a refused tunnel gets its answer, and is closed", async () => {
      const { host } = await aServer(() => "");
      const ask = String.raw`exec 3<> /dev/tcp/127.0.0.1/31280; printf 'CONNECT ${host} HTTP/1.1\r\n\r\n' >&3; cat <&3`;
      expect(await (await open()).sh(ask, network)).toMatch(/^HTTP\/1.1 403 /);
    });

    test("Node's warnings are left out only with network, and only unless the repository wants them", async () => {
      const warn = `node -e 'process.emitWarning("Mind this")'`;
      const { sh } = await open();
      expect(await sh(warn, network)).toBe("");
      expect(await sh(warn)).toContain("Mind this");
      const wanting = await open({}, { env: { NODE_NO_WARNINGS: "0" } });
      expect(await wanting.sh(warn, network)).toContain("Mind this");
    });

    test("the repository's options for Node do not break the way out, and those for Java are kept", async () => {
      const { sh } = await open({}, { env: { NODE_OPTIONS: "--require ./missing.js", JAVA_TOOL_OPTIONS: "-Xmx1g" } });
      expect(await sh('echo "$JAVA_TOOL_OPTIONS"', network)).toMatch(/^-Xmx1g .*-Dhttps.proxyHost=/);
    });
  }));
