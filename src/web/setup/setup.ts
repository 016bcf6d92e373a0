import { type ModelSettings, RECOMMENDED_MODEL, readModelSettings } from "../../config/model-settings.ts";
import { readServerSettings, type ServerSettings, secretsIn } from "../../config/server-settings.ts";
import type { Environment } from "../../config/variables.ts";
import type { AppFacts } from "../../github/app-facts.ts";
import { Secrets } from "../../text/secrets.ts";
import { type AppStepParts, createAppStep } from "./app-step.ts";
import { readText } from "./env-file.ts";
import { fingerprint } from "./notes.ts";

export type SetupStep = "app" | "model" | "sandbox" | "start";

export type SetupFlow = ReturnType<typeof createSetupFlow>;
export type SetupProgress = Awaited<ReturnType<SetupFlow["progress"]>>;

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
  /** Opens the data directory and the database as a start would. Gives the problem, or null. */
  tryStorage(settings: ServerSettings): Promise<string | null>;
};

/** The steps of the setup page, which a person may take in any order. Each saves its result in `.env`. */
export function createSetupFlow({ file, template, apiUrl, testModel, findSandbox, tryStorage }: SetupParts) {
  const app = createAppStep({ file, template, apiUrl });
  const problems: Partial<Record<SetupStep, string | null>> = {};
  let sandbox: SandboxProgress = { kind: "looking" };
  /** What was typed and has not passed, so that a mistake does not cost the rest of the form. */
  let entered: (ModelForm & { key: string }) | undefined;

  /** All that the page is told, so it holds no secret. `origin` is where the browser found the page. */
  async function progress(origin: string) {
    const { baseUrl, model } = entered ?? savedModel();
    return {
      envPath: file.path,
      app: await app.progress(),
      appForm: app.currentForm(origin),
      modelForm: { baseUrl, model },
      hasKey: "OPENAI_API_KEY" in file.variables(),
      hasUnsavedModel: entered !== undefined,
      hasTypedKey: Boolean(entered?.key),
      testedModel: testedModel(),
      sandbox,
      problems,
    };
  }

  /** Keeps a step's problem for the page. It also clears the last step's, which any other step makes out of date. */
  function report(step: SetupStep, problem: string | null): void {
    Object.assign(problems, { start: null, [step]: problem });
  }

  /** An empty `key` means the one that was typed last, or else the present one, unless that would go to another provider. */
  async function submitModel(form: ModelForm, key: string): Promise<string | null> {
    entered = { ...form, key: key || (entered?.key ?? "") };
    const problem = await testAndSave(form, entered.key);
    if (!problem) entered = undefined;
    // The environment's key wins, so a typed one could never be used.
    else if (file.isOverridden("OPENAI_API_KEY")) entered = { ...form, key: "" };
    return problem;
  }

  async function testAndSave({ baseUrl, model }: ModelForm, key: string): Promise<string | null> {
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

    const notes = { testedModel: fingerprint(read.settings) };
    const problem = file.checkWritable(values) ?? (await testModel(read.settings)) ?? file.save(values, "drop", notes);
    return problem && new Secrets([apiKey]).redact(problem);
  }

  async function lookForSandbox(): Promise<void> {
    const missing = ({ message }: Error): SandboxProgress => ({ kind: "missing", reason: message, command: null });
    sandbox = await findSandbox(file.variables()).catch(missing);
  }

  /** Ends setup, if a server could start with these settings. */
  async function finish(): Promise<{ app: AppFacts; settings: ServerSettings } | { problem: string }> {
    if (["none", "unsaved"].includes((await app.progress()).kind)) return { problem: "Register the App first." };
    if (!testedModel()) report("model", await testAndSave(savedModel(), ""));
    if (!testedModel()) return { problem: "The model must pass its test first." };
    const read = readServerSettings(file.variables(), readText);
    if (read.kind === "invalid") return { problem: read.problems.join(" ") };
    const { settings } = read;
    const facts = await app.confirm(settings.github);
    if ("problem" in facts) return facts;
    const problem = (await tryStorage(settings)) ?? file.finish();
    return problem ? { problem: secretsIn(settings).redact(problem) } : { app: facts, settings };
  }

  function savedModel(): ModelForm {
    const { OPENAI_BASE_URL: baseUrl = "", PLANFIRST_MODEL: model = "" } = file.variables();
    return { baseUrl, model };
  }

  /** The names of the models that a start would use, if those very settings have passed. */
  function testedModel(): string | null {
    const read = readModelSettings(file.variables());
    if (read.kind === "invalid" || fingerprint(read.settings) !== file.notes().testedModel) return null;
    return [...new Set([read.settings.planner, read.settings.implementer])].join(" and ");
  }

  return { app, progress, report, submitModel, lookForSandbox, finish };
}
