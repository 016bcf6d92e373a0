import { type Finding, failed, ok, warning } from "../../doctor/finding.ts";
import { skippedFor } from "../../doctor/settings.ts";
import { checkModel } from "../../model/check-model.ts";
import { createModels } from "../../model/create-models.ts";
import type { Model, Models } from "../../model/model.ts";
import { check, type Examination, failing } from "./examination.ts";

const FIX = "Check OPENAI_API_KEY, OPENAI_BASE_URL and the model's name; see docs/models.md.";

export async function checkModels(examination: Examination): Promise<Finding[]> {
  const { model: read } = examination.settings;
  if (read.kind === "invalid") return [skippedFor(read.problems)];

  const warnings: Finding[] = [];
  let models: Models;
  try {
    models = createModels(read.settings, (message) => warnings.push(warning(message, "See docs/models.md.")));
  } catch (error) {
    return [failing(FIX)(error)];
  }
  const distinct = [...new Set([models.planner, models.implementer])];
  return [...(await Promise.all(distinct.map((model) => checkOne(examination, model)))).flat(), ...warnings];
}

function checkOne(examination: Examination, model: Model): Promise<Finding[]> {
  const fails = (problem: string, fix: string): Finding => failed(`${model.name}: ${problem}`, fix);
  return check(
    examination,
    async (signal) => {
      const outcome = await checkModel(model, signal);
      return outcome.kind === "works" ? ok(`${model.name} made a tool call.`) : fails(outcome.problem, FIX);
    },
    (error) =>
      fails(
        (error as Error).message,
        "Check that the provider at OPENAI_BASE_URL is up, and its rate limit. For a slow model, raise --timeout.",
      ),
  );
}
