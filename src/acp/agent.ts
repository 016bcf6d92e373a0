import PQueue from "p-queue";
import type { AgentResult } from "../agent/run-agent.ts";
import type { Tool } from "../agent/tool.ts";
import type { TranscriptEntry } from "../agent/transcript.ts";
import type { AgentSettings } from "../config/agent-settings.ts";
import type { CodingSession, CodingTask } from "../jobs/change/agent.ts";
import { AgentError } from "../jobs/context.ts";
import { sections } from "../jobs/prompt-text.ts";
import { keepStart } from "../text/cut.ts";
import { type Prompt, withAgent } from "./client.ts";
import { createRelay, type Provider } from "./relay.ts";
import { serveTools } from "./serve-tools.ts";
import { Steps } from "./steps.ts";

const MAX_TURNS = 3;

const aboutTools =
  '# Your tools\n\nRead, edit and run with your own tools, in the current directory. The app\'s tools, such as finish_task, come from the MCP server "planfirst". Nobody can answer a question. The app sends only the rules for the listed files, so before you change another folder, read any rules file there yourself.';

/** An agent's own conversation cannot be kept, so a checkpoint holds only its files. */
const noConversation = {
  messages: [],
  counted: { messages: 0, tokens: 0 },
  stepsLeft: 0,
  idleReplies: 0,
  elapsedMs: 0,
};

/** One start of an outside agent on a task. */
export async function workOverAcp<Outcome>(
  settings: AgentSettings,
  provider: Provider,
  session: CodingSession,
  task: CodingTask<Outcome>,
): Promise<AgentResult<Outcome>> {
  const { progress, timeLimitMs } = session;
  const stopping = new AbortController();
  const signal = AbortSignal.any([session.signal, stopping.signal]);
  const fail = (error: unknown): void => stopping.abort(error);
  const steps = new Steps();
  // Entries, checkpoints and the app's tools take turns, as they do in the built-in loop.
  const queue = new PQueue({ concurrency: 1 });
  const transcribe = (entries: TranscriptEntry[]): void =>
    void (entries.length > 0 && queue.add(() => session.transcribe(entries)).catch(fail));
  const saveFiles = (): Promise<void> => queue.add(() => progress.save(noConversation, true));
  let finished: AgentResult<Outcome> | undefined;

  const call = (tool: Tool<Outcome>, input: Record<string, unknown>): Promise<string> =>
    queue.add(async () => {
      if (stopping.signal.aborted) return "The work has ended.";
      const result = await tool.call(input).catch((error: unknown) => {
        fail(error);
        return "The tool failed.";
      });
      if (typeof result === "string") return result;
      finished = { kind: "finished", outcome: result.finish };
      stopping.abort();
      return "Done.";
    });

  const relay = createRelay(provider, {
    async beforeCall(model) {
      // Each call of the model follows a completed step.
      await saveFiles();
      await session.checkBudgets(model);
      // An agent that is being killed can still send a request, which the provider would charge for.
      signal.throwIfAborted();
    },
    spend: session.spend,
    serveTools: (connection) => void serveTools(connection, task.tools, call).catch(fail),
    fail,
  });
  /** Agents word a provider's failure in their own ways, and some pass it off as an answer. A side call's does not count. */
  function providerFailure(): Error | undefined {
    const { failures } = relay;
    return (
      (failures.has(settings.model) ? failures.get(settings.model) : [...failures.values()].find(Boolean)) ?? undefined
    );
  }

  async function converse(prompt: Prompt): Promise<AgentResult<Outcome>> {
    const finish = task.tools.find(({ finishes }) => finishes);
    const resumed = progress.saved && `${task.resumeNote ?? ""} \`git status\` and \`git diff\` show how far you came.`;
    let text = sections(task.system, aboutTools, task.assignment, resumed);
    for (let turn = 0; turn < MAX_TURNS; turn++) {
      transcribe([{ kind: "user", text }]);
      const ending = await prompt(text);
      // The SDK may still be handing over the turn's last updates.
      await new Promise(setImmediate);
      transcribe(steps.endMessage());
      const failure = providerFailure();
      if (failure) throw failure;
      if (ending !== "end_turn" || !finish)
        return { kind: "gave-up", reason: `The agent stopped early (${keepStart(ending, 40)}).` };
      text = await call(finish, { summary: keepStart(steps.lastMessage, 4_000) });
      if (finished) return finished;
    }
    return { kind: "gave-up", reason: text };
  }

  const onUpdate: Parameters<typeof withAgent>[0]["onUpdate"] = (update) => transcribe(steps.add(update));
  try {
    return await withAgent({ ...task, settings, relay, timeLimitMs, signal, onUpdate }, converse);
  } catch (error) {
    if (finished) return finished;
    if (!(error instanceof AgentError)) throw error;
    await saveFiles();
    throw providerFailure() ?? error;
  } finally {
    await relay.close();
    transcribe(steps.endMessage());
    await queue.onIdle();
  }
}
