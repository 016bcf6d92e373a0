import { setTimeout as sleep } from "node:timers/promises";
import * as sample from "../../test/journeys/sample.ts";
import { call, type Reply } from "../../test/scripted-model/replies.ts";
import type { Conversation, Script } from "../../test/scripted-model/server.ts";
import { planPathOf, taskOf, writesFiles } from "../../test/world/script.ts";

// What the rows work on: the sample repository at any size, plans for it, and a model that takes a given number of steps.

export const modulePath = (index: number) => `lib/part${Math.floor(index / 50)}/module${index}.js`;

/** The sample repository, filled up with modules of about 1 kB. */
export function repositoryOf(count: number) {
  const modules = Array.from({ length: count - Object.keys(sample.files).length }, (_, index) => {
    const lines = Array.from({ length: 25 }, (_, line) => `export const value${line} = "${index} and ${line}";\n`);
    return [modulePath(index), lines.join("")];
  });
  return { ...sample.files, ...Object.fromEntries(modules) };
}

/** Each task adds a module and its test. With several, the last needs all the others. */
export function planOf(taskCount: number, folder = "steps", { lastNeedsAll = true } = {}) {
  const ids = Array.from({ length: taskCount }, (_, index) => `T${index + 1}`);
  const tasks = ids.map((id, index) => {
    const needs =
      lastNeedsAll && index > 0 && index === taskCount - 1 ? `- Depends on: ${ids.slice(0, -1).join(", ")}\n` : "";
    const files = `- Create: \`src/${folder}/${id}.js\`\n- Create: \`test/${folder}/${id}.test.js\`\n`;
    return `### ${id}: Add step ${index + 1}\n\nName the step.\n\n${files}${needs}- Estimate: 20 lines\n- Verify: \`node test/${folder}/${id}.test.js\`\n\n`;
  });
  return sample.plan.replace(/### T1.*(?=## Verification)/s, tasks.join(""));
}

export function solutionOf(id: string, imports = "", folder = "steps") {
  return {
    [`src/${folder}/${id}.js`]: `${imports}export const name = "${id}";\n`,
    [`test/${folder}/${id}.test.js`]: `import assert from "node:assert";\nimport { name } from "../../src/${folder}/${id}.js";\n\nassert.equal(name, "${id}");\n`,
  };
}

/** Each kind of reading tool in turn, as a model that looks around would use them. */
function look(step: number): Reply {
  const looks = [
    call("read_file", { path: "src/greet.js" }),
    call("list_files", { path: "." }),
    call("search", { pattern: `"${step} and 1"` }),
    call("run", { command: `git log --oneline -${step}` }),
  ];
  return looks[step] ?? (step % 2 === 0 ? call("read_file", { path: modulePath(step) }) : looks[2]);
}

/** Looks around, and gives `finish` as its last reply. */
export function inSteps(steps: number, finish: (conversation: Conversation) => Reply): Script {
  return (conversation) => (conversation.step < steps - 1 ? look(conversation.step) : finish(conversation));
}

export const submits = (plan: string) => (conversation: Conversation) => [
  call("write_file", { path: planPathOf(conversation), content: plan }),
  call("submit_plan"),
];

/** One task, in a folder that no other issue's plan touches. */
export const plansApart = (conversation: Conversation) =>
  submits(planOf(1, /\d+/.exec(planPathOf(conversation))[0]))(conversation);

export const solves = (conversation: Conversation) => writesFiles(solutionOf(taskOf(conversation)));

export function slow(ms: number, script: Script): Script {
  return (conversation) => sleep(ms).then(() => script(conversation));
}

/** The sample repository with one suite, which waits and then runs every task's test, and a plan whose every command it is. */
export function withSuite(ms: number, taskCount: number) {
  const suite = `import { existsSync, readdirSync } from "node:fs";
await new Promise((resolve) => setTimeout(resolve, ${ms}));
for (const name of existsSync("test/steps") ? readdirSync("test/steps") : []) await import("./steps/" + name);\n`;
  return {
    files: { ...sample.files, "test/suite.js": suite },
    planner: submits(planOf(taskCount).replace(/Verify: `.*`/g, "Verify: `node test/suite.js`")),
  };
}
