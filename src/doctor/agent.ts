import { join } from "node:path";
import { createExtensions } from "../acp/extensions.ts";
import { keepsNothing } from "../agent/progress.ts";
import { defineTool } from "../agent/tool.ts";
import { git, gitSha } from "../git/run-git.ts";
import type { Agent, CodingSession } from "../jobs/change/agent.ts";
import { finishTask } from "../jobs/change/tools.ts";
import { type Extensions, JobFault } from "../jobs/context.ts";
import { createModels } from "../model/create-models.ts";
import { type Model, ModelError } from "../model/model.ts";
import { tokensOf } from "../run/usage.ts";
import type { Sandbox, SandboxChoice } from "../sandbox/sandbox.ts";
import { keepEnd } from "../text/cut.ts";
import { counted, figure } from "../text/wording.ts";
import { type Checks, type Examination, inTime, type Prerequisite } from "./examination.ts";
import { type DoctorFinding, failed, failing, ok, skipped } from "./finding.ts";

/** An agent takes up to a minute to start, and its system prompt alone can hold 20,000 tokens. */
const TIME_LIMIT_MS = 5 * 60_000;
const MAX_TOKENS = 300_000;
const FIX = "Check PLANFIRST_AGENT and the variables that begin with it, as docs/models.md describes them.";
const FIX_SERVERS = "Check PLANFIRST_MCP_SERVERS, and that the server is up.";

/** Only those that the settings call for. */
export function extensionChecks(examination: Examination, sandbox: Promise<Prerequisite<SandboxChoice>>): Checks {
  const { model, secrets } = examination.settings;
  if (model.kind === "invalid") return {};
  const extensions = createExtensions(model.settings, secrets);
  const { agent } = extensions;
  return {
    ...(agent && {
      agent: sandbox
        .then(({ value }) =>
          value?.kind === "ready"
            ? tryAgent(agent, createModels(model.settings, () => {}).implementer, value.sandbox, examination)
            : skipped("This needs a working sandbox."),
        )
        .then((finding) => [finding], explain),
    }),
    ...(model.settings.mcpServers && {
      mcp: inTime(examination, (signal) => tryServers(extensions, signal)).catch(failing(FIX_SERVERS)),
    }),
  };
}

function explain(error: unknown): DoctorFinding[] {
  if (error instanceof ModelError) return [failed(error.problem, error.fix ?? FIX)];
  if (!(error instanceof JobFault)) return failing(FIX)(error);
  const printed = keepEnd(error.command?.output.trim() ?? "", 600);
  return [failed(error.message.replace(/ Run `planfirst doctor`.*/, "") + (printed && ` It printed: ${printed}`), FIX)];
}

async function tryAgent(
  agent: Agent,
  model: Model,
  sandbox: Sandbox,
  { scratch, signal }: Examination,
): Promise<DoctorFinding> {
  const gitDir = join(await scratch(), "agent.git");
  await git(await scratch(), ["init", "--quiet", "--bare", gitDir]);
  const tree = await gitSha(gitDir, ["write-tree"]);
  const author = ["-c", "user.name=planfirst", "-c", "user.email=planfirst@localhost"];
  const commit = await gitSha(gitDir, [...author, "commit-tree", "-m", "Start", tree]);
  const workspace = await sandbox.open({ gitDir, commit, env: {}, signal });
  try {
    await workspace.files.write("greeting.txt", "Helo\n");
    let tokens = 0;
    const session: CodingSession = {
      ...{ model, signal, timeLimitMs: TIME_LIMIT_MS, progress: keepsNothing, transcribe: async () => {} },
      async spend(usage) {
        tokens += tokensOf(usage);
      },
      async checkBudgets() {
        if (tokens > MAX_TOKENS) throw new JobFault(`The agent spent ${figure(tokens)} tokens on one word.`);
      },
    };
    await agent.work(session, {
      system: "This is a test of your set-up.",
      assignment: 'In greeting.txt, correct "Helo" to "Hello". Then call finish_task.',
      tools: [defineTool({ ...finishTask, finishes: true, run: async () => ({ finish: true }) })],
      workspace,
      services: [],
    });
    const file = await workspace.files.read("greeting.txt");
    return file.kind === "text" && file.text.includes("Hello")
      ? ok(`${agent.name} made a small edit in the sandbox, for ${counted(tokens, "token")}.`)
      : failed(`${agent.name} ended its turn without making the edit that it was asked for.`, FIX);
  } finally {
    await workspace.close();
  }
}

async function tryServers({ openTools }: Extensions, signal: AbortSignal): Promise<DoctorFinding[]> {
  const problems = new Set<string>();
  const findings: DoctorFinding[] = [];
  for (const role of ["planner", "implementer"] as const) {
    const opened = await openTools?.(role, signal, (text) => problems.add(text));
    if (opened?.tools.length) findings.push(ok(`The ${role} gets ${opened.tools.map(({ name }) => name).join(", ")}.`));
    await opened?.close();
  }
  return [...findings, ...[...problems].map((problem) => failed(problem, FIX_SERVERS))];
}
