import { everyTool } from "../jobs/every-tool.ts";
import { type Model, ModelError, type ModelRequest } from "../model/model.ts";

type ModelCheck = { kind: "works" } | { kind: "fails"; problem: string; fix: string | null };

/** With the real tools, since a server may refuse a schema for one keyword. */
const trial: ModelRequest = {
  system: "You are being checked for your use of tools. Answer with a tool call, not with text.",
  messages: [{ role: "user", text: 'Call the tool "remember" with the note "ready".' }],
  tools: everyTool,
};

/** Asks for one real tool call, which costs about 2,000 tokens. Rejects only with the signal's reason. */
export async function checkModel(model: Model, signal: AbortSignal): Promise<ModelCheck> {
  try {
    const { reply } = await model.reply(trial, signal);
    if (reply.calls.some(({ input }) => input !== null)) return { kind: "works" };
    const did = reply.calls.length > 0 ? "called a tool with broken arguments" : "answered without calling a tool";
    const fix = "Choose a model that is trained for tools, and on your own server enable its tool-call parser.";
    return { kind: "fails", problem: `"${model.name}" ${did}.`, fix };
  } catch (error) {
    if (error instanceof ModelError) return { kind: "fails", problem: error.problem, fix: error.fix };
    throw error;
  }
}
