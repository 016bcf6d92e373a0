import { createModels } from "../model/create-models.ts";
import type { Model, ModelError, Models } from "../model/model.ts";
import { checkModel } from "./check-model.ts";
import { type Examination, inTime } from "./examination.ts";
import { type DoctorFinding, failed, failing, ok, warning } from "./finding.ts";
import { CORRECT_SETTING, skippedFor } from "./settings.ts";

const CHECK_SETTINGS = "Check OPENAI_API_KEY, OPENAI_BASE_URL and the model's name.";
const CHECK_PROVIDER = "Check that the provider at OPENAI_BASE_URL is up. For a slow model, raise --timeout.";
const IF_IT_MATTERS = "If that matters to you, change that setting or the provider, and restart the server.";

export async function checkModels(examination: Examination): Promise<DoctorFinding[]> {
  const { model: read } = examination.settings;
  if (read.kind === "invalid") return [skippedFor(read.problems)];

  const warnings: DoctorFinding[] = [];
  const lastFailures = new Map<string, ModelError>();
  let models: Models;
  try {
    models = createModels(read.settings, (message) => warnings.push(warning(message, IF_IT_MATTERS)), {
      onRetry: ({ model, error }) => lastFailures.set(model, error),
    });
  } catch (error) {
    return failing(CORRECT_SETTING)(error);
  }

  async function checkOne(model: Model): Promise<DoctorFinding> {
    const { name } = model;
    const fails = ({ problem, fix }: Pick<ModelError, "problem" | "fix">): DoctorFinding =>
      failed(problem.includes(`"${name}"`) ? problem : `${name}: ${problem}`, fix ?? CHECK_SETTINGS);
    return inTime(examination, (signal) => checkModel(model, signal)).then(
      (outcome) => (outcome.kind === "works" ? ok(`${name} made a tool call.`) : fails(outcome)),
      // If time runs out between tries, the server's last failure says more than the deadline does.
      (error: Error) => fails(lastFailures.get(name) ?? { problem: error.message, fix: CHECK_PROVIDER }),
    );
  }
  const findings = await Promise.all([...new Set([models.planner, models.implementer])].map(checkOne));
  return [...findings, ...warnings];
}
