import { execa } from "execa";
import { expect, test } from "vitest";
import { onEachBackEnd } from "./back-ends.ts";

const token = "dummy-registry-token-7391";
const network = { network: true };

onEachBackEnd(
  ({ open }) => {
    test("the operator's variables reach only commands with a network, and win over the repository's", async () => {
      const { sh } = await open({}, { env: { MIRROR: "theirs" } });
      const show = 'printf %s "$REGISTRY_TOKEN" | wc -c | tr -d " "; echo "$MIRROR"';
      expect(await sh(show, network)).toBe(`${token.length}\nours\n`);
      expect(await sh(show)).toBe("0\ntheirs\n");
    });

    test("their values are hidden in output, also when a later command finds them in a file", async () => {
      const { sh } = await open();
      expect(await sh('echo "$REGISTRY_TOKEN" | tee ~/kept', network)).toBe("[hidden]\n");
      expect(await sh("cat ~/kept; base64 < ~/kept")).toMatch(/^\[hidden\]\n\[hidden\].{0,4}\n$/);
    });

    test("their values are not in the host's process list", async () => {
      const { sh, workspace } = await open();
      const running = sh("touch started; until [ -e finish ]; do sleep 0.05; done", network);
      await expect.poll(() => workspace.files.list(""), { timeout: 30_000 }).toContain("started");
      const { stdout } = await execa("ps", ["-A", "-ww", "-o", "args="]);
      await workspace.files.write("finish", "");
      await running;
      const own = stdout.split("\n").filter((line) => line.includes("touch started"));
      expect(own).not.toEqual([]);
      expect(own.join("\n")).not.toContain(token);
    });
  },
  { setup: { hosts: [], env: { REGISTRY_TOKEN: token, MIRROR: "ours" } } },
);
