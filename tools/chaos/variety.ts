import { honestModel, oneTaskPlan } from "../../test/journeys/sample.ts";
import type { Conversation } from "../../test/scripted-model/server.ts";
import type { Random } from "../../test/simulation/random.ts";
import { attemptOf, byRole, feedbackOf, taskOf, writesFiles, writesPlan } from "../../test/world/script.ts";

export type Variety = ReturnType<typeof aVariety>;

/** How one flow goes. Its `name` is in its issue, its plan and its files, so flows keep out of each other's way. */
export function aVariety(number: number, random: Random) {
  return {
    name: `part${number}x`,
    tasks: random.chance(0.3) ? ["T1", "T2"] : ["T1"],
    inOrder: random.chance(0.5),
    failsOnce: random.chance(0.15),
    feedback: random.pick(["line", "command", "two lines"] as const),
    outsiderApproves: random.chance(0.15),
    editsPlan: random.chance(0.2),
    approvesWithNote: random.chance(0.25),
    afterApproval: random.weighted([
      [7, "waits"],
      [1.5, "pushes"],
      [1, "stops"],
      [0.5, "closes"],
    ] as const),
  };
}

export const testOf = ({ name }: Variety, task: string) => `test/${name}-${task}.test.js`;

function planOf(variety: Variety) {
  const { name, tasks, inOrder } = variety;
  const sections = tasks.map((id) =>
    [
      `### ${id}: Add ${name} ${id}\n\nExport the number one.\n`,
      `- Create: \`src/${name}-${id}.js\`\n- Create: \`${testOf(variety, id)}\``,
      ...(inOrder && id === "T2" ? ["- Depends on: T1"] : []),
      `- Estimate: 50 lines\n- Verify: \`node ${testOf(variety, id)}\`\n\n`,
    ].join("\n"),
  );
  return oneTaskPlan.replace("a banner", name).replace(/### T1.*(?=## Verification)/s, sections.join(""));
}

export const nameIn = ({ assignment }: Conversation) => /part\d+x/.exec(assignment)?.[0];

export function scriptFor(varieties: Variety[]) {
  const varietyOf = (conversation: Conversation) => varieties.find(({ name }) => name === nameIn(conversation));
  return byRole({
    ...honestModel,
    planner: (conversation) => writesPlan(planOf(varietyOf(conversation)))(conversation),
    implementer(conversation) {
      const [variety, task] = [varietyOf(conversation), taskOf(conversation)];
      const source = `src/${variety.name}-${task}.js`;
      const value = variety.failsOnce && attemptOf(conversation) === 1 ? 0 : 1;
      const test = `import assert from "node:assert";\nimport { one } from "../${source}";\n\nassert.equal(one, 1);\n`;
      const replies = feedbackOf(conversation).map(({ id }) => ({ id, outcome: "answered", text: "It is." }));
      return writesFiles({ [source]: `export const one = ${value};\n`, [testOf(variety, task)]: test }, { replies });
    },
  });
}
