import { roleOf } from "../../../test/world/script.ts";
import type { Figure } from "../figure.ts";
import { inSteps, planOf, repositoryOf, solves, submits } from "../project.ts";
import { implement, inWorld, plan } from "../scene.ts";

const STEPS = 30;

/** A provider's cache serves what a request has in common with the start of an earlier one. */
export function prefix(main: string) {
  const model = { planner: inSteps(STEPS, submits(planOf(1))), implementer: inSteps(STEPS, solves) };

  return inWorld({ main, files: repositoryOf(100), model }, async (world): Promise<Figure[]> => {
    await implement(world, (await plan(world)).pull);
    return ["planner", "implementer"].map((role) => {
      const inputs = world.model.requests
        .filter((request) => roleOf(request) === role)
        .map(({ tools, messages }) => Buffer.from(JSON.stringify([tools, messages])));
      const value = 100 * repeatedShare(inputs);
      return { what: `Input that repeats an earlier prefix, ${role}`, unit: "%", value, limit: { atLeast: 90 } };
    });
  });
}

function repeatedShare(inputs: Buffer[]) {
  const repeated = inputs.map((input, index) =>
    Math.max(0, ...inputs.slice(0, index).map((earlier) => sharedStart(earlier, input))),
  );
  return sum(repeated) / sum(inputs.map(({ length }) => length));
}

function sharedStart(a: Buffer, b: Buffer) {
  const differs = a.findIndex((byte, index) => byte !== b[index]);
  return differs === -1 ? a.length : differs;
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
