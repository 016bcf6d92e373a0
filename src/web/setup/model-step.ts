import { type ModelSettings, readModelSettings } from "../../config/model-settings.ts";
import { Secrets } from "../../text/secrets.ts";
import type { EnvFile } from "./env-file.ts";

/** The form without its key, which never goes into a page. */
type ModelForm = { baseUrl: string; model: string };

/** `working` names the model once it has passed its test. */
export type ModelProgress = { form: ModelForm; hasKey: boolean; working: string | null };

/** Gives the model's problem, or null. */
export type TestModel = (settings: ModelSettings) => Promise<string | null>;

/** Only settings that have passed a test are saved. */
export class ModelStep {
  readonly #file: EnvFile;
  readonly #test: TestModel;
  /** The settings that last passed, as JSON. */
  #passed = "";
  /** Kept after a problem, so that a mistake does not cost the rest of the form. */
  #entered: ModelForm | undefined;

  constructor(file: EnvFile, test: TestModel) {
    this.#file = file;
    this.#test = test;
  }

  /** The settings that a start would use, if they have passed. */
  get tested(): ModelSettings | null {
    const read = readModelSettings(this.#file.variables());
    return read.kind === "valid" && JSON.stringify(read.settings) === this.#passed ? read.settings : null;
  }

  get saved(): ModelForm {
    const { OPENAI_BASE_URL: baseUrl = "", PLANFIRST_MODEL: model = "" } = this.#file.variables();
    return { baseUrl, model };
  }

  progress(): ModelProgress {
    const hasKey = "OPENAI_API_KEY" in this.#file.variables();
    return { form: this.#entered ?? this.saved, hasKey, working: this.tested?.model ?? null };
  }

  /** Returns the problem, or null. An empty `key` keeps the present one, unless it would go to another provider. */
  async submit({ baseUrl, model }: ModelForm, key: string): Promise<string | null> {
    this.#entered = { baseUrl, model };
    const variables = this.#file.variables();
    const apiKey = key || (baseUrl === this.saved.baseUrl && variables.OPENAI_API_KEY);
    if (!apiKey) return "Enter the key for this provider. For a local server that needs none, any text will do.";
    const values = {
      OPENAI_API_KEY: apiKey,
      OPENAI_BASE_URL: baseUrl || undefined,
      PLANFIRST_MODEL: model || undefined,
    };
    const read = readModelSettings({ ...variables, ...values });
    if (read.kind === "invalid") return read.problems.join(" ");

    const problem =
      this.#file.checkWritable(values) ?? (await this.#test(read.settings)) ?? this.#file.save(values, "drop");
    if (problem) return new Secrets([apiKey]).redact(problem);
    this.#entered = undefined;
    this.#passed = JSON.stringify(read.settings);
    return null;
  }
}
