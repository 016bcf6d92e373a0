import { decodeText } from "../text/decode.ts";
import { withoutBoilerplate } from "./boilerplate.ts";
import { checkPlan } from "./check-plan.ts";
import { checkHiddenText } from "./hidden-text.ts";
import { findOversize, readBlocks, splitLines } from "./markdown/blocks.ts";
import type { ParsedPlan } from "./plan.ts";
import { ProblemReport } from "./problems.ts";
import { fixUnspacedHeadings, readOutline } from "./read/outline.ts";
import { readSections } from "./read/sections.ts";
import { withoutLocations } from "./read/tasks.ts";

export const MAX_PLAN_BYTES = 64 * 1024;

export const oversizedPlan = (): ParsedPlan =>
  refusal(1, "The plan is larger than 64 KB. Shorten it, or plan a first slice.");

/** Every file of the repository that the plan is for, from its root. */
export type Repository = { paths: readonly string[] };

/** Never throws, and reports all problems at once, by line. Paths are looked up only if `repository` is given. */
export function parsePlan(text: string, repository?: Repository): ParsedPlan {
  if (Buffer.byteLength(text) > MAX_PLAN_BYTES) return oversizedPlan();
  const written = splitLines(text);
  if (written.length === 0) return refusal(1, 'The plan is empty. Start it with "# " and a title.');
  const oversize = findOversize(written);
  if (oversize) return refusal(oversize.line, oversize.message);

  const report = new ProblemReport();
  const lines = fixUnspacedHeadings(withoutBoilerplate(written), report);
  const blocks = readBlocks(lines, report);
  const outline = readOutline(blocks, report);
  const plan = readSections(outline, report);
  checkHiddenText(lines, blocks, report);
  checkPlan({ ...plan, titleLine: outline.top.line, lineCount: lines.length }, repository?.paths, report);

  const problems = report.sorted();
  if (problems.some((problem) => problem.severity === "error")) return { plan: null, problems };
  return { plan: { ...plan, tasks: plan.tasks.map(withoutLocations) }, problems };
}

/** `parsePlan` for a file as it was saved. */
export function parsePlanBytes(bytes: Uint8Array, repository?: Repository): ParsedPlan {
  if (bytes.length > MAX_PLAN_BYTES) return oversizedPlan();
  const decoded = decodeText(bytes);
  return decoded.kind === "text" ? parsePlan(decoded.text, repository) : refusal(decoded.line, decoded.message);
}

function refusal(line: number, message: string): ParsedPlan {
  return { plan: null, problems: [{ line, severity: "error", message }] };
}
