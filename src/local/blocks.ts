import { weakenings } from "../proof/finding.ts";
import { outOfReach } from "../proof/judge-change.ts";
import { attemptHistory, failedCommands, output } from "../render/evidence.ts";
import { bullets, line, type Part } from "../render/markdown.ts";
import { failingOutput, keyError } from "../render/needs.ts";
import type { Fault } from "../run/result.ts";
import type { Implementation, Verification, WorkIn } from "../run/situation.ts";

/** Why a run did not finish, in Markdown. The evidence is the server's; the moves are those that a terminal has. */
export type Block = { text: string; details: Part[] };

export function blocksOf({ tasks, verification, doubts }: Implementation, faults: Fault[]): Block[] {
  const distinct = new Map(faults.map((fault) => [fault.message, fault]));
  return [
    ...[...distinct.values()].map(({ message, command }) => ({
      text: line(message, 1_500),
      details: [command && output(command)],
    })),
    ...tasks.flatMap(({ task, work }) => (work.state === "blocked" ? taskBlock(task.id, work) : [])),
    ...verificationBlocks(verification),
    ...doubts.map(({ change }) => ({
      text: `${change.taskId ?? "A repair"} passed its commands, but may have weakened the tests. Read its commit before you merge.`,
      details: [bullets(weakenings(change).map(({ message }) => line(message)))],
    })),
  ];
}

function taskBlock(id: string, work: WorkIn<"blocked">): Block {
  switch (work.cause) {
    case "attempts":
      return {
        text: `${id} failed three times. Change the task in the plan, or do it by hand.`,
        details: [...attemptHistory(work.failed), ...keyError(work.failed, undefined)],
      };
    case "unsupported":
      return { text: `${id} must be done by hand.`, details: work.paths.map((path) => line(outOfReach(path).message)) };
    case "workflow":
      return { text: `${id} changes a workflow file, which planfirst never does. Do it by hand.`, details: [] };
    default:
      return { text: `${id} was undone by a later commit: none of its files differs from the base.`, details: [] };
  }
}

function verificationBlocks(verification: Verification): Block[] {
  if (verification.state === "fails-on-base") {
    const text = `${failedCommands(verification.failures)} failed, and fails without this work too. Mend it, or judge the branch without it.`;
    return [{ text, details: failingOutput(verification.verified) }];
  }
  if (verification.state !== "unrepaired") return [];
  const { verified, work } = verification;
  const text = `${failedCommands(verified.runs)} failed on a clean checkout, and was not repaired. Mend it on the branch, or change the plan.`;
  return [{ text, details: [...attemptHistory(work.failed), ...keyError(work.failed, verified)] }];
}
