import { call, type Reply } from "../scripted-model/replies.ts";
import type { Conversation, Script } from "../scripted-model/server.ts";

// Building blocks for scripts, which tell conversations apart as any model could: by the assignment and the tools.

export const planPathOf = ({ assignment }: Conversation) => /^Plan file: (.+)$/m.exec(assignment)?.[1];

export const taskOf = ({ assignment }: Conversation) => /^Current task: (.+)$/m.exec(assignment)?.[1];

export const attemptOf = ({ assignment }: Conversation) =>
  Number(/^# This is attempt (\d)/m.exec(assignment)?.[1] ?? 1);

/** Each piece of feedback in the assignment: its id, and all that the model is told about it. */
export function feedbackOf({ assignment }: Conversation) {
  return [...assignment.matchAll(/^Feedback (F\d+).*(?:\n.+)*/gm)].map(([text, id]) => ({ id, text }));
}

export function roleOf(conversation: Conversation) {
  const { tools, assignment } = conversation;
  if (tools.includes("submit_plan")) return /^# The plan/m.test(assignment) ? "reviser" : "planner";
  if (tools.includes("finish_task")) return "implementer";
  if (tools.includes("submit_review")) return "reviewer";
  if (tools.includes("submit_summary")) return "summariser";
  return tools.includes("submit_suggestion") ? "suggester" : "helper";
}

export type Roles = Partial<Record<ReturnType<typeof roleOf>, Script>>;

export function byRole(roles: Roles): Script {
  return (conversation) => {
    const script = roles[roleOf(conversation)];
    if (!script) throw new Error(`The script has no ${roleOf(conversation)}.`);
    return script(conversation);
  };
}

/** Writes the plan and submits it; if it is sent back over warnings, submits it again. */
export function writesPlan(text: string): Script {
  return (conversation) =>
    conversation.step === 0
      ? [call("write_file", { path: planPathOf(conversation), content: text }), call("submit_plan")]
      : call("submit_plan");
}

export function writesFiles(files: Record<string, string>, finish: object = {}): Reply {
  const writes = Object.entries(files).map(([path, content]) => call("write_file", { path, content }));
  return [...writes, call("finish_task", { summary: "Built as planned.", ...finish })];
}
