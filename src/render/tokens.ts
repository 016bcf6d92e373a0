import type { Situation } from "../run/situation.ts";
import { addUsage, type JobUsage, noUsage, type Usage } from "../run/usage.ts";
import { figure } from "../text/wording.ts";
import { folded, type Part } from "./markdown.ts";

const MAX_ROWS = 50;

/** What the run has cost. A job counts once it is over, so that nothing is written again for each step that it takes. */
export function tokensUsed({ run, jobs }: Situation): Part {
  const { byJob = [], ...all } = run.usage;
  const isRunning = ({ key }: JobUsage): boolean => jobs.some((job) => job.key === key);
  const running = byJob.filter(isRunning).reduce(addUsage, noUsage);
  const total = {
    input: all.input - running.input,
    cached: all.cached - running.cached,
    output: all.output - running.output,
  };
  if (total.input + total.output === 0) return null;
  const over = byJob.filter((job) => !isRunning(job));
  return over.length > 1 ? folded(describeUsage(total), table(over)) : `<sub>${describeUsage(total)}</sub>`;
}

export function describeUsage({ input, cached, output }: Usage): string {
  return `${figure(input + output)} tokens: ${figure(input)} in (${figure(cached)} cached), ${figure(output)} out.`;
}

function table(jobs: JobUsage[]): string {
  const earlier = jobs.slice(0, -MAX_ROWS);
  const rest = earlier.length > 0 ? [{ ...earlier.reduce(addUsage, noUsage), title: "Earlier jobs" }] : [];
  const rows = [...rest, ...jobs.slice(-MAX_ROWS)].map(
    ({ title, input, cached, output }) => `| ${title} | ${[input, cached, output].map(figure).join(" | ")} |`,
  );
  return ["| Job | In | Cached | Out |", "| --- | ---: | ---: | ---: |", ...rows].join("\n");
}
