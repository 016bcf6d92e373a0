import { type ModelSettings, readModelSettings } from "../../config/model-settings.ts";
import { readServerSettings } from "../../config/server-settings.ts";
import type { Environment } from "../../config/variables.ts";
import { Secrets } from "../../text/secrets.ts";
import { AppStep, type AppStepParts } from "./app-step.ts";
import { readText } from "./env-file.ts";

export type SetupStep = "app" | "model" | "sandbox" | "start";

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
export class SetupFlow {
  readonly app: AppStep;
  readonly #parts: SetupParts;
  readonly #problems: Partial<Record<SetupStep, string | null>> = {};
  #sandbox: SandboxProgress = { kind: "looking" };
  /** The model's settings that last passed their test, as JSON. */
  #passedModel = "";
  /** Kept after a problem, so that a mistake does not cost the rest of the form. */
  #enteredModel: ModelForm | undefined;

  constructor(parts: SetupParts) {
    this.#parts = parts;
    this.app = new AppStep(parts);
  }

  /** All that the page is told, so it holds no secret. `origin` is where the browser found the page. */
  progress(origin: string) {
    return {
      envPath: this.#parts.file.path,
      app: this.app.progress(),
      appForm: this.app.form(origin),
      modelForm: this.#enteredModel ?? this.#savedModel(),
      hasKey: "OPENAI_API_KEY" in this.#parts.file.variables(),
      testedModel: this.#testedModel(),
      sandbox: this.#sandbox,
      problems: this.#problems,
    };
  }

  /** Keeps a step's problem for the page. It also clears the last step's, which any other step makes out of date. */
  report(step: SetupStep, problem: string | null): void {
    Object.assign(this.#problems, { start: null, [step]: problem });
  }

  /**
   * Saves the settings if they pass a test, or else returns the problem.
   * An empty `key` keeps the present one, unless it would go to another provider.
   */
  async submitModel({ baseUrl, model }: ModelForm, key: string): Promise<string | null> {
    const { file, testModel } = this.#parts;
    this.#enteredModel = { baseUrl, model };
    const variables = file.variables();
    const apiKey = key || (baseUrl === this.#savedModel().baseUrl && variables.OPENAI_API_KEY);
    if (!apiKey) return "Enter the key for this provider. For a local server that needs none, any text will do.";
    const values = {
      OPENAI_API_KEY: apiKey,
      OPENAI_BASE_URL: baseUrl || undefined,
      PLANFIRST_MODEL: model || undefined,
    };
    const read = readModelSettings({ ...variables, ...values });
    if (read.kind === "invalid") return read.problems.join(" ");

    const problem = file.checkWritable(values) ?? (await testModel(read.settings)) ?? file.save(values, "drop");
    if (problem) return new Secrets([apiKey]).redact(problem);
    this.#enteredModel = undefined;
    this.#passedModel = JSON.stringify(read.settings);
    return null;
  }

  async lookForSandbox(): Promise<void> {
    this.#sandbox = await this.#parts
      .findSandbox(this.#parts.file.variables())
      .catch((error: Error) => ({ kind: "missing", reason: error.message, command: null }));
  }

  /** Gives the page on which to install the App, if a server could work with these settings. */
  async finish(): Promise<{ installUrl: string } | { problem: string }> {
    const { file } = this.#parts;
    if (["none", "unsaved"].includes(this.app.progress().kind)) return { problem: "Register the App first." };
    if (!this.#testedModel()) this.report("model", await this.submitModel(this.#savedModel(), ""));
    if (!this.#testedModel()) return { problem: "The model must pass its test first." };
    const read = readServerSettings(file.variables(), readText);
    if (read.kind === "invalid") return { problem: read.problems.join(" ") };
    const installUrl = await this.app.installUrl(read.settings.github);
    if (!installUrl) {
      return { problem: "GitHub does not accept APP_ID with this private key. Correct them, or register another App." };
    }
    const problem = file.finish();
    return problem ? { problem } : { installUrl };
  }

  #savedModel(): ModelForm {
    const { OPENAI_BASE_URL: baseUrl = "", PLANFIRST_MODEL: model = "" } = this.#parts.file.variables();
    return { baseUrl, model };
  }

  /** The name of the model that a start would use, if its settings have passed. */
  #testedModel(): string | null {
    const read = readModelSettings(this.#parts.file.variables());
    return read.kind === "valid" && JSON.stringify(read.settings) === this.#passedModel ? read.settings.model : null;
  }
}
