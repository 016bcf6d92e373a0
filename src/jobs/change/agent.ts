import type { AgentSession, AgentWork } from "../../agent/conversation.ts";
import { type AgentResult, runAgent } from "../../agent/run-agent.ts";
import { commonTools, runTool } from "../../agent/tools/common.ts";
import type { Model } from "../../model/model.ts";
import type { ChangeJob } from "../../run/job.ts";
import type { Workspace } from "../../sandbox/sandbox.ts";

const MAX_STEPS = 120;
const COMMAND_TIMEOUT_MS = 10 * 60_000;

/** Whatever writes the code. Only what it leaves in the workspace counts. */
export interface Agent {
  /** Work that was interrupted goes on only with an agent of the same name. */
  readonly name: string;
  /** Folders at the root that it cannot see. */
  readonly hides?: string[];
  /** Rejects with a `ModelError`, an `AgentError`, an abort, or what `session` or a tool throws. */
  work<Outcome>(session: CodingSession, task: CodingTask<Outcome>): Promise<AgentResult<Outcome>>;
}

export type CodingSession = AgentSession & {
  /** Throws if no more may be spent on this model. The session's own model does this by itself. */
  checkBudgets(model: Pick<Model, "name" | "isPriced">): Promise<void>;
};

/** `tools` are those that an agent cannot bring itself. */
export type CodingTask<Outcome> = Pick<
  AgentWork<Outcome>,
  "system" | "assignment" | "tools" | "resumeNote" | "afterCalls"
> & { workspace: Workspace; services: string[] };

/** The built-in loop also does a task that lists a file which the operator's agent cannot see. */
export function agentFor({ assignment, files }: ChangeJob, agent: Agent = builtInAgent): Agent {
  const isHidden = files.some(({ path }) => agent.hides?.includes(path.split("/")[0] ?? ""));
  return assignment.kind === "task" && isHidden ? builtInAgent : agent;
}

const builtInAgent: Agent = {
  name: "built-in",
  work(session, { workspace, services, tools, ...work }) {
    const timeoutMs = Math.min(COMMAND_TIMEOUT_MS, session.timeLimitMs);
    const shell = runTool(
      "Run a command, such as a test or a build. There is no network, and nothing keeps running after it ends.",
      (command) => workspace.run(command, { timeoutMs, services }),
    );
    const all = [...commonTools(session, workspace.files, [shell]), ...tools];
    return runAgent(session, { ...work, tools: all, maxSteps: MAX_STEPS });
  },
};
