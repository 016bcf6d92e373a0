import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { until } from "../../world/until.ts";
import { onEachBackEnd, useBackEnd } from "../back-ends.ts";
import { aProject, marks } from "./project.ts";
import { readsShow } from "./reads-show.ts";

onEachBackEnd((backEnd) => {
  test("each workspace gets its own copy of one install, in which absolute paths work", async () => {
    const install = String.raw`
      mkdir -p .venv/bin ~/store && echo intact > .venv/lib && echo stored > ~/store/pad && mkdir -m 555 sealed
      printf '#!/bin/sh\ncat %s/.venv/lib\n' "$PWD" > .venv/bin/tool && chmod +x .venv/bin/tool
      ln -s ~/store/pad .venv/link && git config core.hooksPath hooks && ${marks}`;
    const { base, on, commit } = await aProject(backEnd, [install]);
    const tamper = "echo broken | tee .venv/lib ~/store/pad > /dev/null; cat ~/mark; echo > ~/mark";
    const mark = await on(base, tamper);
    expect(await on(base, tamper)).toBe(mark);

    const use =
      "tool; cat .venv/link src/a.js; git config core.hooksPath; git status -s; test ! src/a.js -nt .venv/lib";
    const output = await on(await commit({ "src/a.js": "edited\n" }), `${use}; cat ~/mark`);
    expect(output).toMatch(/^intact\nstored\nedited\nhooks\n/);
    expect(output.endsWith(mark)).toBe(readsShow);
  });
});

describe("the cache", () => {
  const backEnd = useBackEnd("none");

  async function aLog() {
    const file = join(await backEnd.newDirectory(), "log");
    await writeFile(file, "");
    return { file, lines: async () => (await readFile(file, "utf8")).split("\n").slice(0, -1) };
  }

  test("a leading install is shared while the build after it runs again, and that build depends on both", async () => {
    const setup = [`cp lock.txt ~/deps; ${marks}`, "cat ~/deps src/*.js > built"];
    const { base, on, commit } = await aProject(backEnd, setup);
    const mark = await on(base);

    const edited = await commit({ "src/a.js": "edited\n" });
    expect(await on(edited, "cat built")).toBe("1\nedited\nb\n");
    expect((await on(edited)) === mark).toBe(readsShow);
    expect(await on(await commit({ "lock.txt": "2\n" }), "cat built")).toBe("2\nedited\nb\n");
  });

  test("a later command finds tracked files as a copied one left them", async () => {
    const setup = ["echo patched > lock.txt; rm src/b.js", "cat lock.txt src/*.js > built"];
    const { base, on, commit } = await aProject(backEnd, setup);
    await on(base, "true");
    expect(await on(await commit({ "src/a.js": "edited\n" }), "cat built lock.txt")).toBe("patched\nedited\n1\n");
  });

  test("nothing is shared across variables, commands or repositories", async () => {
    const [one, other] = await Promise.all([aProject(backEnd, [marks]), aProject(backEnd, [marks])]);
    const found = [
      await one.on(one.base),
      await one.on(one.base, "cat ~/mark", { env: { MODE: "production" } }),
      await one.on(one.base, "cat ~/mark", { setup: [`${marks}; true`] }),
      await other.on(other.base),
    ];
    expect(new Set(found).size).toBe(4);
  });

  test("workspaces that want the same install at once share it", async () => {
    const { base, on } = await aProject(backEnd, [marks]);
    expect(new Set(await Promise.all([on(base), on(base), on(base)])).size).toBe(1);
  });

  test("builds of different sources do not wait for each other", async () => {
    const { file } = await aLog();
    const meet = `echo >> ${file}; until [ $(wc -l < ${file}) -ge 2 ]; do sleep 0.05; done`;
    const { base, on, commit } = await aProject(backEnd, [`grep -q edit src/a.js || exit 0; ${meet}`]);
    await on(base, "true");
    const commits = [await commit({ "src/a.js": "edit 1" }), await commit({ "src/a.js": "edit 2" })];
    expect(await Promise.all(commits.map((head) => on(head, "cat src/a.js")))).toEqual(["edit 1", "edit 2"]);
  });

  test("a command that failed is not kept", async () => {
    const { file, lines } = await aLog();
    const { base, on } = await aProject(backEnd, [`echo run >> ${file}; [ $(wc -l < ${file}) -gt 1 ]`]);
    await expect(on(base, "true")).rejects.toMatchObject({ command: { exitCode: 1 } });
    await on(base, "true");
    await on(base, "true");
    expect(await lines()).toHaveLength(2);
  });

  test("an install that is aborted is not kept, and does not fail the workspace behind it", async () => {
    const { file, lines } = await aLog();
    const install = `echo half > ~/mark; echo run >> ${file}; [ $(wc -l < ${file}) -gt 1 ] || sleep 300; echo whole > ~/mark`;
    const { base, on } = await aProject(backEnd, [install]);
    const stop = new AbortController();
    const first = on(base, "true", { signal: stop.signal }).catch((error) => error.message);
    await until("the first install has started", async () => (await lines()).length === 1);
    const second = on(base);
    stop.abort(new Error("Stopped."));
    expect([await first, await second]).toEqual(["Stopped.", "whole\n"]);
  });

  test("a link that setup left is copied as a link, even in place of a tracked folder", async () => {
    const outside = await backEnd.newDirectory();
    await writeFile(join(outside, "a.js"), "outside");
    const { base, on } = await aProject(backEnd, [`rm -r src; ln -s ${outside} src; ln -s ${outside} out; ${marks}`]);
    expect(await on(base)).toBe(await on(base));
    expect(await on(base, "readlink out; cat src/a.js")).toBe(`${outside}\na\n`);
    expect(await readdir(outside)).toEqual(["a.js"]);
    expect(await readFile(join(outside, "a.js"), "utf8")).toBe("outside");
  });

  test("an entry that has gone from the disk is made again", async () => {
    const { base, on } = await aProject(backEnd, [marks]);
    const lost = await on(base);
    await rm(join((await on(base, "cd ../..; pwd")).trim(), "setups"), { recursive: true });
    const remade = await on(base);
    expect(remade).not.toBe(lost);
    expect(await on(base)).toBe(remade);
  });

  test("a workspace that has been used cannot fill the cache", async () => {
    const { workspace, sh } = await backEnd.open();
    await sh("true");
    const setup = { commands: ["true"], timeoutMs: 60_000, sameInputs: async () => true };
    await expect(workspace.setUp(setup)).rejects.toThrow("Only a fresh workspace");
  });
});
