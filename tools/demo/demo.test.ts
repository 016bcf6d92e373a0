import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { bubblewrapMissing } from "../../test/sandbox/bubblewrap-available.ts";
import { startScriptedModel } from "../../test/scripted-model/server.ts";
import { until } from "../../test/world/until.ts";
import { script } from "./sample.ts";

const root = join(import.meta.dirname, "../..");

// Empty values, so that a developer's own .env cannot lend these tests a real model.
const noModel = { OPENAI_API_KEY: "", OPENAI_BASE_URL: "", PLANFIRST_MODEL: "", PLANFIRST_SANDBOX: "" };

const demo = (args: string[], env = {}) =>
  execa("npm", ["run", "-s", "demo", "--", ...args], { cwd: root, env: { ...noModel, ...env }, reject: false });

test("the demo tells the whole flow, and says that its model is scripted", async () => {
  const { exitCode, stdout } = await demo([]);

  expect(stdout).toMatch(
    /is scripted.*### T1.*\+ Codes match in any letter case.*Attempt 1.*failed.*✓ planfirst \/ T1.*✓ planfirst \/ Verification.*## Next steps/s,
  );
  expect(stdout.includes("PLANFIRST_SANDBOX=none")).toBe(bubblewrapMissing !== null);
  expect(exitCode).toBe(0);
});

test("--live uses the configured model", async () => {
  const model = await startScriptedModel(script);
  const env = { OPENAI_API_KEY: model.apiKey, OPENAI_BASE_URL: model.baseUrl, PLANFIRST_MODEL: "configured" };
  const { exitCode, stdout } = await demo(["--live"], { ...env, PLANFIRST_SANDBOX: bubblewrapMissing ? "none" : "" });
  await model.close();

  expect(stdout).toContain("The model is configured, live.");
  expect([exitCode, model.requests.length > 0]).toEqual([0, true]);
});

test("--live without a model names what to set", async () => {
  expect(await demo(["--live"])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("OPENAI_API_KEY") });
});

test("--web serves the run's pages until it is stopped", async () => {
  const running = execa(process.execPath, ["--import", "tsx", "tools/demo/main.ts", "--web"], {
    cwd: root,
    env: noModel,
    reject: false,
  });
  onTestFinished(() => void running.kill());
  let output = "";
  running.stdout.on("data", (chunk) => {
    output += chunk;
  });
  const link = await until("the story is told", () => /until Ctrl-C:\s+(\S+)\n/.exec(output)?.[1], 240_000);

  const cookie = (await fetch(link, { redirect: "manual" })).headers.get("set-cookie").split(";")[0];
  expect(await (await fetch(new URL("/runs", link), { headers: { cookie } })).text()).toContain("Ready for review");
  running.kill("SIGINT");
  expect((await running).exitCode).toBe(130);
});
