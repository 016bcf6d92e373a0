import { symlink } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createExtensions } from "../../src/acp/extensions.ts";
import { keepsNothing } from "../../src/agent/progress.ts";
import { defineTool } from "../../src/agent/tool.ts";
import { readModelSettings } from "../../src/config/model-settings.ts";
import { finishTask } from "../../src/jobs/change/tools.ts";
import { chooseSandbox } from "../../src/sandbox/choose-sandbox.ts";
import { Secrets } from "../../src/text/secrets.ts";
import { commitFiles } from "../git/sample-repository.ts";
import { useScratch } from "../git/scratch.ts";
import { onEachBackEnd, onEachThatConfines } from "../sandbox/back-ends.ts";
import { isRunning, sleeper } from "../sandbox/sleeper.ts";
import { call } from "../scripted-model/replies.ts";
import { startScriptedModel } from "../scripted-model/server.ts";
import { until } from "../world/until.ts";
import { smallAgent } from "./small-agent.ts";

const installed = { agentDirectory: smallAgent.PLANFIRST_AGENT_DIR };

/** The agent runs `command`, and finishes with what that printed. */
async function letAgentRun(workspace, command: string, { env = {}, ...session } = {}) {
  const model = await startScriptedModel(({ step, results }) =>
    step === 0 ? call("run", { command }) : call("finish_task", { summary: results[0] }),
  );
  onTestFinished(model.close);
  const { settings } = readModelSettings({
    ...smallAgent,
    OPENAI_API_KEY: model.apiKey,
    OPENAI_BASE_URL: model.baseUrl,
    ...env,
  });
  const nothing = async () => {};
  const finish = defineTool({ ...finishTask, finishes: true, run: async ({ summary }) => ({ finish: summary }) });
  return createExtensions(settings, new Secrets()).agent.work(
    {
      ...{ signal: new AbortController().signal, timeLimitMs: 200_000, progress: keepsNothing },
      ...{ spend: nothing, transcribe: nothing, checkBudgets: nothing, ...session },
    },
    { system: "", assignment: "Work.", tools: [finish], workspace, services: ["echo up > ~/service"] },
  );
}

onEachBackEnd((backEnd) => {
  test("an agent edits the checkout beside its services, and the repository's variables cannot redirect it", async () => {
    const { workspace } = await backEnd.open({}, { env: { OPENAI_BASE_URL: "unused", OWN: "theirs" } });
    const result = await letAgentRun(workspace, "echo made > new.txt; cat ~/service; echo $OWN");
    expect(result).toEqual({ kind: "finished", outcome: "up\ntheirs\n" });
    expect(await workspace.files.read("new.txt")).toMatchObject({ text: "made\n" });
  });

  test("a stop ends it, and all that it started", async () => {
    const [{ workspace }, command, stop] = [await backEnd.open(), sleeper(), new AbortController()];
    const ended = letAgentRun(workspace, command, { signal: stop.signal }).catch((error) => error);
    await until("its command runs", () => isRunning(command));
    stop.abort("Stopped.");
    expect(await ended).toBe("Stopped.");
    await until("its command has ended", async () => !(await isRunning(command)));
  });

  test("one that never answers is ended at the time limit", async () => {
    const { workspace } = await backEnd.open();
    const options = { timeLimitMs: 600, env: { PLANFIRST_AGENT_COMMAND: sleeper() } };
    await expect(letAgentRun(workspace, "", options)).rejects.toThrow(/^The agent "acp" did not finish within/);
  });
}, installed);

onEachThatConfines((backEnd) => {
  test("the checkout's agent settings are hidden from the agent alone, and only it sees where it is installed", async () => {
    const { workspace, base, run } = await backEnd.open({ ".gemini/settings.json": "{}" });
    const command = `ls -A .gemini; touch ${installed.agentDirectory}/x 2> /dev/null || echo read-only`;
    expect((await letAgentRun(workspace, command)).outcome).toBe("read-only\n");
    expect((await workspace.freeze(base)).patch).toHaveLength(0);
    expect((await run(`ls ${installed.agentDirectory}`)).exitCode).not.toBe(0);
  });

  test("settings behind a link are refused", async () => {
    const repository = await backEnd.newRepository({ "elsewhere/config.toml": "" });
    await symlink("elsewhere", join(repository.directory, ".codex"));
    const head = await commitFiles(repository.directory, { "a.txt": "" });
    const { workspace } = await backEnd.openRepository({ ...repository, head });
    await expect(letAgentRun(workspace, "")).rejects.toThrow("`.codex` is a link");
  });
}, installed);

const scratch = useScratch();

test("an agent's folder that holds the server's secrets is refused", async () => {
  const [directory, agentDirectory] = [await scratch.newDirectory(), await scratch.newDirectory()];
  const secretPaths = [join(agentDirectory, ".env")];
  const choice = await chooseSandbox({ wanted: "auto", directory, agentDirectory, secretPaths });
  expect(choice.reason).toContain(`.env is inside ${agentDirectory}`);
});
