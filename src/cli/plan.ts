import { localCommand, noPlan } from "../local/command.ts";
import { readPlanFile } from "../local/plan-file.ts";
import { revisePlan, writePlan } from "../local/planning.ts";
import { openSession } from "../local/session.ts";
import { Stop, WRONG_CALL } from "../local/terminal.ts";
import { visibleText } from "../text/visible-text.ts";

/** Writes a plan for a request, or revises one for feedback. Returns the exit status. */
export function plan(text: string, { revise, json }: { revise?: string; json?: boolean }): Promise<number> {
  return localCommand({ json, nothing: noPlan }, async (invocation) => {
    if (visibleText(text).trim() === "") {
      throw new Stop(
        WRONG_CALL,
        `The ${revise === undefined ? "request" : "feedback"} is empty. Say what should change.`,
      );
    }
    if (revise === undefined) return writePlan(await openSession(invocation, null), text);

    const { path, ...onDisk } = await readPlanFile(invocation.repository, revise);
    if (path === null) throw new Stop(WRONG_CALL, `${revise} is not in this repository. Move it here to revise it.`);
    return revisePlan(await openSession(invocation, path), { ...onDisk, path }, text);
  });
}
