import { type ModelSettings, RECOMMENDED_MODEL, readModelSettings } from "../../config/model-settings.ts";
import { readServerSettings } from "../../config/server-settings.ts";
import type { Environment } from "../../config/variables.ts";
import { Secrets } from "../../text/secrets.ts";
import { type AppStepParts, createAppStep } from "./app-step.ts";
import { readText } from "./env-file.ts";

export type SetupStep = "app" | "model" | "sandbox" | "start";

export type SetupFlow = ReturnType<typeof createSetupFlow>;
export type SetupProgress = ReturnType<SetupFlow["progress"]>;

export type SandboxProgress =
  | { kind: "looking" }
  | { kind: "ready"; name: string; confines: boolean }
  | { kind: "missing"; reason: string; command: string | null };

/** The form without its key, which never goes into a page. */
type ModelForm = { baseUrl: string; model: string };

type SetupParts = AppStepParts & {
  /** Gives the model's problem, or null. */
  testModel(settings: ModelSettings): Promise<string | null>;
  findSandbox(variables: Environment): Promise<SandboxProgress>;
};

/** The steps of the setup page, which a person may take in any order. Each saves its result in `.env`. */
export function createSetupFlow({ file, template, apiUrl, testModel, findSandbox }: SetupParts) {
  const app = createAppStep({ file, template, apiUrl });
  const problems: Partial<Record<SetupStep, string | null>> = {};
  let sandbox: SandboxProgress = { kind: "looking" };
  /** The model's settings that last passed their test, as JSON. */
  let passedModel = "";
  /** Kept after a problem, so that a mistake does not cost the rest of the form. */
  let enteredModel: ModelForm | undefined;

  /** All that the page is told, so it holds no secret. `origin` is where the browser found the page. */
  function progress(origin: string) {
    return {
      envPath: file.path,
      app: app.progress(),
      appForm: app.currentForm(origin),
      modelForm: enteredModel ?? savedModel(),
      hasKey: "OPENAI_API_KEY" in file.variables(),
      testedModel: testedModel(),
      sandbox,
      problems,
    };
  }

  /** Keeps a step's problem for the page. It also clears the last step's, which any other step makes out of date. */
  function report(step: SetupStep, problem: string | null): void {
    Object.assign(problems, { start: null, [step]: problem });
  }

  /**
   * Saves the settings if they pass a test, or else returns the problem.
   * An empty `key` keeps the present one, unless it would go to another provider.
   */
  async function submitModel({ baseUrl, model }: ModelForm, key: string): Promise<string | null> {
    enteredModel = { baseUrl, model };
    const variables = file.variables();
    const apiKey = key || (baseUrl === savedModel().baseUrl && variables.OPENAI_API_KEY);
    if (!apiKey) return "Enter the key for this provider. For a local server that needs none, any text will do.";
    const values = {
      OPENAI_API_KEY: apiKey,
      OPENAI_BASE_URL: baseUrl || undefined,
      PLANFIRST_MODEL: model || RECOMMENDED_MODEL,
    };
    const read = readModelSettings({ ...variables, ...values });
    if (read.kind === "invalid") return read.problems.join(" ");

    const problem = file.checkWritable(values) ?? (await testModel(read.settings)) ?? file.save(values, "drop");
    if (problem) return new Secrets([apiKey]).redact(problem);
    enteredModel = undefined;
    passedModel = JSON.stringify(read.settings);
    return null;
  }

  async function lookForSandbox(): Promise<void> {
    const missing = ({ message }: Error): SandboxProgress => ({ kind: "missing", reason: message, command: null });
    sandbox = await findSandbox(file.variables()).catch(missing);
  }

  /** Gives the page on which to install the App, if a server could work with these settings. */
  async function finish(): Promise<{ installUrl: string } | { problem: string }> {
    if (["none", "unsaved"].includes(app.progress().kind)) return { problem: "Register the App first." };
    if (!testedModel()) report("model", await submitModel(savedModel(), ""));
    if (!testedModel()) return { problem: "The model must pass its test first." };
    const read = readServerSettings(file.variables(), readText);
    if (read.kind === "invalid") return { problem: read.problems.join(" ") };
    const installUrl = await app.installUrl(read.settings.github);
    if (!installUrl) {
      return { problem: "GitHub does not accept APP_ID with this private key. Correct them, or register another App." };
    }
    const problem = file.finish();
    return problem ? { problem } : { installUrl };
  }

  function savedModel(): ModelForm {
    const { OPENAI_BASE_URL: baseUrl = "", PLANFIRST_MODEL: model = "" } = file.variables();
    return { baseUrl, model };
  }

  /** The name of the model that a start would use, if its settings have passed. */
  function testedModel(): string | null {
    const read = readModelSettings(file.variables());
    return read.kind === "valid" && JSON.stringify(read.settings) === passedModel ? read.settings.model : null;
  }

  return { app, progress, report, submitModel, lookForSandbox, finish };
}
