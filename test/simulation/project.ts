import { parsePlan } from "../../src/plan/parse-plan.ts";
import type { Tree } from "./git.ts";
import type { Random } from "./random.ts";

// The simulated repository. Whether a command passes depends on the tree alone, so the truth is never in doubt.

export const OVERALL = "node test/all.js";
export const SHARED_TEST = "test/all.js";
/** Every plan has a task for it, and others write it on the base. */
export const CONTESTED_FILE = "src/t1.js";
export const BASE_FILE = "src/base.js";

/** A task's command needs its own file to be good. The overall one fails while any file is harmful. */
export function passes(command: string, tree: Tree) {
  if (command === OVERALL) return harmfulFiles(tree).length === 0;
  return tree[fileTestedBy(command)]?.startsWith("good") ?? false;
}

export const fileTestedBy = (command: string) => command.replace("node test/", "src/");

export const harmfulFiles = (tree: Tree) => Object.keys(tree).filter((path) => tree[path].includes("harmful"));

const task = (id: number, more = "") => `### T${id}: Add part ${id}

Build part ${id} in way 1.

- Create: \`src/t${id}.js\`
${more}- Estimate: 60 lines
- Verify: \`node test/t${id}.js\`
`;

export function aPlan(random: Random) {
  const tasks = random.weighted([
    [5, [task(1)]],
    [2, [task(1), task(2)]],
    [2, [task(1), task(2, "- Depends on: T1\n")]],
    [1, [task(1), task(2), task(3, "- Depends on: T1, T2\n")]],
    [0.5, [task(1), task(2, "- Create: `.github/workflows/ci.yml`\n")]],
  ]);
  const question = "- Q1: Which separator?\n  - Default: A comma.\n  - Option: A tab.\n  - Option: A space.";
  const sections = {
    "Open questions": random.chance(0.15) ? question : "None.",
    Context: "- The parts are missing in way 1.",
    Approach: "- Build them in way 1.",
    "Out of scope": "None.",
    Reuse: "None.",
    Risks: "None.",
    Tasks: tasks.join("\n"),
    Verification: `- Verify: \`${OVERALL}\``,
  };
  const body = Object.entries(sections).map(([heading, text]) => `## ${heading}\n\n${text.trim()}\n`);
  return `# Add the parts\n\nThe parts exist.\n\n${body.join("\n")}`;
}

/** Changes the context, the approach or one task. Each has two wordings, so a plan often returns to an earlier text. */
export function reworded(plan: string, random: Random) {
  const { index, 1: way } = random.pick([...plan.matchAll(/(?<=in way )(\d)/g)]);
  return `${plan.slice(0, index)}${way === "1" ? "2" : "1"}${plan.slice(index + 1)}`;
}

export const withLintError = (plan: string) => plan.replace("Verify: `node test/t1.js`", "Verify:");

export const mended = (plan: string) => plan.replace(/Verify:$/m, "Verify: `node test/t1.js`");

const parsed = new Map<string, ReturnType<typeof parsePlan>>();

export function parse(plan: string) {
  if (!parsed.has(plan)) parsed.set(plan, parsePlan(plan));
  return parsed.get(plan);
}
