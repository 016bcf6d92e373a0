import { readFileSync } from "node:fs";
import { type AppManifest, readGitHubSettings } from "../../config/github-settings.ts";
import { readServerSettings } from "../../config/server-settings.ts";
import { type Environment, problemsOf } from "../../config/variables.ts";
import { lookUpApp } from "../../github/registration.ts";
import { bytesToText } from "../../text/decode.ts";
import { type AppForm, isPublicAddress } from "./app-form.ts";
import { AppStep, type Handover } from "./app-step.ts";
import type { EnvFile } from "./env-file.ts";
import { appsPageOf, isHostedByGitHub } from "./manifest.ts";
import { type ModelForm, ModelStep, type TestModel } from "./model-step.ts";
import { hasCredentials } from "./needs-setup.ts";
import type { AppProgress, Progress, SandboxProgress, Step } from "./progress.ts";
import { NEW_CHANNEL } from "./smee-channel.ts";

export type SetupParts = {
  file: EnvFile;
  template: AppManifest;
  apiUrl: string;
  testModel: TestModel;
  findSandbox(variables: Environment): Promise<SandboxProgress>;
};

export const readText = (path: string): string => bytesToText(readFileSync(path));

/** What a person can do on the page, in any order. `.env` holds all that they have achieved. */
export class Setup {
  readonly #parts: SetupParts;
  readonly #app: AppStep;
  readonly #model: ModelStep;
  readonly #problems: Partial<Record<Step, string | null>> = {};
  /** What was last entered, so that a mistake does not cost the rest of a form. */
  readonly #entered: { app?: AppForm; model?: ModelForm } = {};
  #sandbox: SandboxProgress = { kind: "looking" };

  constructor(parts: SetupParts) {
    this.#parts = parts;
    this.#app = new AppStep(parts.file, parts.template, parts.apiUrl);
    this.#model = new ModelStep(parts.file, parts.testModel);
  }

  /** `origin` is where the browser found the page. */
  progress(origin: string): Progress {
    const { file } = this.#parts;
    const variables = file.variables();
    return {
      envPath: file.path,
      app: this.#appProgress(variables),
      appForm: this.#entered.app ?? this.#suggestedAppForm(variables, origin),
      model: {
        form: this.#entered.model ?? this.#model.form,
        hasKey: "OPENAI_API_KEY" in variables,
        working: this.#model.tested?.model ?? null,
      },
      sandbox: this.#sandbox,
      problems: this.#problems,
    };
  }

  async beginRegistration(form: AppForm, redirectUrl: string): Promise<Handover | null> {
    this.#entered.app = { ...form, replace: false };
    const begun = await this.#app.begin(form, redirectUrl);
    this.#report("app", "problem" in begun ? begun.problem : null);
    return "problem" in begun ? null : begun;
  }

  acceptCode(state: string, code: string): boolean {
    return this.#app.accept(state, code);
  }

  async collectCredentials(): Promise<void> {
    this.#report("app", await this.#app.collect());
  }

  async submitModel(form: ModelForm, key: string): Promise<void> {
    const problem = await this.#model.submit(form, key);
    this.#entered.model = problem ? form : undefined;
    this.#report("model", problem);
  }

  async lookForSandbox(): Promise<void> {
    this.#sandbox = await this.#parts
      .findSandbox(this.#parts.file.variables())
      .catch((error: Error) => ({ kind: "missing", reason: error.message, command: null }));
  }

  /** Gives the page on which to install the App, or null if a server could not work with these settings. */
  async finish(): Promise<string | null> {
    const outcome = await this.#conclude();
    this.#report("start", "problem" in outcome ? outcome.problem : null);
    return "problem" in outcome ? null : outcome.installUrl;
  }

  async #conclude(): Promise<{ installUrl: string } | { problem: string }> {
    const { file, apiUrl } = this.#parts;
    if (this.#app.isUnsaved || !hasCredentials(file.variables())) return { problem: "Register the App first." };
    if (!this.#model.tested) await this.submitModel(this.#model.form, "");
    if (!this.#model.tested) return { problem: "The model must pass its test first." };
    const read = readServerSettings(file.variables(), readText);
    if (read.kind === "invalid") return { problem: read.problems.join(" ") };
    const app = await lookUpApp(read.settings.github);
    if (app.kind === "refused") {
      return { problem: "GitHub does not accept APP_ID with this private key. Correct them, or register another App." };
    }
    const problem = file.finish();
    if (problem) return { problem };
    return { installUrl: app.kind === "found" ? `${app.page}/installations/new` : appsPageOf(apiUrl, "") };
  }

  /** Why the start was refused is out of date after any other step. */
  #report(step: Step, problem: string | null): void {
    Object.assign(this.#problems, { start: null, [step]: problem });
  }

  #appProgress(variables: Environment): AppProgress {
    if (this.#app.isUnsaved) return { kind: "unsaved" };
    if (!hasCredentials(variables)) return { kind: "none" };
    const read = readGitHubSettings(variables, readText);
    return read.kind === "valid"
      ? { kind: "ready", id: read.settings.appId }
      : { kind: "faulty", problems: problemsOf(read) };
  }

  #suggestedAppForm({ WEBHOOK_PROXY_URL: channel }: Environment, origin: string): AppForm {
    const { template, apiUrl } = this.#parts;
    // The payloads of a company's own GitHub should not pass through a public relay unless someone chooses that.
    const isDirect = isPublicAddress(origin) || !isHostedByGitHub(apiUrl);
    return {
      organisation: "",
      delivery: isDirect && !channel ? "direct" : "smee",
      channel: channel ?? NEW_CHANNEL,
      address: isDirect ? origin : "",
      isPublic: template.public === true,
      replace: false,
    };
  }
}
