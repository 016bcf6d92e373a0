import { toSpec } from "../agent/tool.ts";
import { commonTools, runTool } from "../agent/tools/common.ts";
import type { ToolSpec } from "../model/model.ts";
import { finishTask, remember } from "./change/tools.ts";
import { askUser } from "./plan/ask.ts";
import { submitPlan } from "./plan/draft.ts";
import { submitReview } from "./review.ts";
import { submitSuggestion } from "./suggest.ts";
import { submitSummary } from "./summarise.ts";

/** Stands for what a tool needs only when it is called. */
const unused = null as never;

/** Each tool that any job offers, for trying a model server. None can be called. */
export const everyTool: ToolSpec[] = [
  ...commonTools(unused, unused, [runTool("Run a command.", unused)]),
  ...[askUser, submitPlan, remember, finishTask].map(toSpec),
  submitReview,
  submitSummary,
  submitSuggestion,
];
