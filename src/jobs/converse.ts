import { setMaxListeners } from "node:events";
import { counted } from "../agent/clip.ts";
import type { AgentSession, AgentWork } from "../agent/conversation.ts";
import { type AgentResult, runAgent } from "../agent/run-agent.ts";
import { ModelError, type ModelErrorKind } from "../model/model.ts";
import type { JobContext } from "./context.ts";

/**
 * One conversation, within the time limit. Running out of time, or a model error of a kind in `givesUpOn`, ends it as
 * if the model had given up. Any other error is the job's fault.
 */
export async function converse<Outcome>(
  context: JobContext,
  work: (session: AgentSession) => AgentWork<Outcome>,
  givesUpOn: ModelErrorKind[],
): Promise<AgentResult<Outcome>> {
  const deadline = AbortSignal.timeout(context.timeLimitMs);
  const { model, spend, transcribe } = context;
  const session = { model, spend, transcribe, signal: AbortSignal.any([context.signal, deadline]) };
  // Each call that is under way listens, and Node would take more than ten for a leak.
  setMaxListeners(0, context.signal, session.signal);
  try {
    return await runAgent(session, work(session));
  } catch (error) {
    context.signal.throwIfAborted();
    if (error instanceof ModelError && givesUpOn.includes(error.kind)) {
      return { kind: "gave-up", reason: error.message };
    }
    if (!deadline.aborted) throw error;
    const limit = counted(context.timeLimitMs / 60_000, "minute");
    return { kind: "gave-up", reason: `The model did not finish within ${limit}.` };
  }
}
