import type { RunWithStatus } from "../run/status/status-of.ts";
import { keepStart } from "../text/cut.ts";
import { list, paragraphs, t } from "../text/rich-text.ts";
import { describeUsage } from "./status-comment.ts";
import { terminalText } from "./terminal.ts";

/** What a model needs in order to answer "what are you doing?" or "what has this cost?". */
export function statusForModel({ status: { steps, blockers }, run }: RunWithStatus): string {
  const text = terminalText([
    ...paragraphs(
      run.intent.pull !== null &&
        t`This is pull request #${run.intent.pull}, which ${run.intent.request.by} asked for.`,
    ),
    ...list(steps.map(({ id, title, label }) => t`${id}${title && t` (${title})`}: ${label}`)),
    ...paragraphs(t`Spent so far: ${describeUsage(run.usage)}`),
    ...blockers.flatMap(({ cause, details, evidence }) => [...paragraphs(cause), ...details, ...evidence]),
  ]);
  return keepStart(text, 12_000);
}
