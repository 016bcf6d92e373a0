import { readFileSync } from "node:fs";
import { parsePlan } from "../../src/plan/parse-plan.ts";
import type { Plan } from "../../src/plan/plan.ts";
import { describeProblem } from "../../src/plan/problems.ts";

export const example = readFileSync(new URL("example-plan.md", import.meta.url), "utf8");

export const repository = { paths: ["src/routes.ts", "src/money.ts", "src/report.ts", "docs/api/invoices.md"] };

/** The example with the first `from` replaced. Throws if there is none, so that no case passes by changing nothing. */
export function edited(from: string | RegExp, to: string, text = example): string {
  const result = text.replace(from, () => to);
  if (result === text) throw new Error(`Replacing ${from} changes nothing`);
  return result;
}

/** Matches a whole section of the example, heading included. */
export function section(name: string): RegExp {
  return new RegExp(`## ${name}\\n[^]*?(?=\\n## |$)`);
}

export function planOf(text: string): Plan {
  const { plan, problems } = parsePlan(text);
  if (!plan) throw new Error(problems.map(describeProblem).join("\n"));
  return plan;
}

/** The plan without its line numbers. */
export function meaningOf(text: string): unknown {
  return JSON.parse(JSON.stringify(planOf(text), (key, value) => (/^line$|Line$/.test(key) ? undefined : value)));
}

export function extraTask(number: number): string {
  return `### T${number}: More\n\n- Create: \`src/${number}.ts\`\n- Estimate: 50\n- Verify: \`npm test\`\n\n`;
}
