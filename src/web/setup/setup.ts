import type { AppManifest } from "../../config/github-settings.ts";
import { readServerSettings } from "../../config/server-settings.ts";
import type { Environment } from "../../config/variables.ts";
import type { AppForm } from "./app-form.ts";
import { type AppProgress, AppStep } from "./app-step.ts";
import { type EnvFile, readText } from "./env-file.ts";
import { type ModelProgress, ModelStep, type TestModel } from "./model-step.ts";

export type SetupStep = "app" | "model" | "sandbox" | "start";

/** All that the page is told, so it holds no secret. */
export type SetupProgress = {
  envPath: string;
  app: AppProgress;
  appForm: AppForm;
  model: ModelProgress;
  sandbox: SandboxProgress;
  problems: Partial<Record<SetupStep, string | null>>;
};

type SetupParts = {
  file: EnvFile;
  template: AppManifest;
  apiUrl: string;
  testModel: TestModel;
  findSandbox(variables: Environment): Promise<SandboxProgress>;
};

/** The steps of the setup page, which a person may take in any order. Each saves its result in `.env`. */
export class SetupFlow {
  readonly app: AppStep;
  readonly model: ModelStep;
  readonly #parts: SetupParts;
  readonly #problems: SetupProgress["problems"] = {};
  #sandbox: SandboxProgress = { kind: "looking" };

  constructor(parts: SetupParts) {
    this.#parts = parts;
    this.app = new AppStep(parts.file, parts.template, parts.apiUrl);
    this.model = new ModelStep(parts.file, parts.testModel);
  }

  /** `origin` is where the browser found the page. */
  progress(origin: string): SetupProgress {
    return {
      envPath: this.#parts.file.path,
      app: this.app.progress(),
      appForm: this.app.form(origin),
      model: this.model.progress(),
      sandbox: this.#sandbox,
      problems: this.#problems,
    };
  }

  /** Keeps a step's problem for the page. It also clears the last step's, which any other step makes out of date. */
  report(step: SetupStep, problem: string | null): void {
    Object.assign(this.#problems, { start: null, [step]: problem });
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
    if (!this.model.tested) this.report("model", await this.model.submit(this.model.saved, ""));
    if (!this.model.tested) return { problem: "The model must pass its test first." };
    const read = readServerSettings(file.variables(), readText);
    if (read.kind === "invalid") return { problem: read.problems.join(" ") };
    const installUrl = await this.app.installUrl(read.settings.github);
    if (!installUrl) {
      return { problem: "GitHub does not accept APP_ID with this private key. Correct them, or register another App." };
    }
    const problem = file.finish();
    return problem ? { problem } : { installUrl };
  }
}

export type SandboxProgress =
  | { kind: "looking" }
  | { kind: "ready"; name: string; confines: boolean }
  | { kind: "missing"; reason: string; command: string | null };
