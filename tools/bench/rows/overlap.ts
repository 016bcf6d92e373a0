import { call } from "../../../test/scripted-model/replies.ts";
import { roleOf, taskOf } from "../../../test/world/script.ts";
import type { Figure } from "../figure.ts";
import { planOf, solves, submits } from "../project.ts";
import { implement, inWorld, plan } from "../scene.ts";

/** No task needs another, and each adds a line to the end of the README. */
export async function overlap(main: string, { counts = [6, 12] } = {}) {
  const implementer = (conversation) => [
    call("run", { command: `echo ${taskOf(conversation)} >> README.md` }),
    ...solves(conversation),
  ];
  const figures: Figure[] = [];
  for (const count of counts) {
    const text = planOf(count, "steps", { lastNeedsAll: false }).replaceAll(
      "- Estimate",
      "- Edit: `README.md`\n- Estimate",
    );
    const value = await inWorld({ main, model: { planner: submits(text), implementer } }, async (world) => {
      await implement(world, (await plan(world)).pull);
      return world.model.requests.filter((request) => request.step === 0 && roleOf(request) === "implementer").length;
    });
    figures.push({
      what: `Conversations for ${count} tasks that each add a line to one file`,
      unit: "",
      value,
      limit: { atMost: count },
    });
  }
  return figures;
}
