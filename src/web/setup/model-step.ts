import { type ModelSettings, readModelSettings } from "../../config/model-settings.ts";
import { Secrets } from "../../text/secrets.ts";
import type { EnvFile } from "./env-file.ts";

/** The form without its key, which never goes into a page. */
export type ModelForm = { baseUrl: string; model: string };

/** Gives the model's problem, or null. */
export type TestModel = (settings: ModelSettings) => Promise<string | null>;

/** Only settings that have passed a test are saved. Its steps give their problem, or null. */
export class ModelStep {
  readonly #file: EnvFile;
  readonly #test: TestModel;
  /** The settings that last passed, as JSON. */
  #passed = "";

  constructor(file: EnvFile, test: TestModel) {
    this.#file = file;
    this.#test = test;
  }

  /** The settings that a start would use, if they have passed. */
  get tested(): ModelSettings | null {
    const read = readModelSettings(this.#file.variables());
    return read.kind === "valid" && JSON.stringify(read.settings) === this.#passed ? read.settings : null;
  }

  get form(): ModelForm {
    const { OPENAI_BASE_URL: baseUrl = "", PLANFIRST_MODEL: model = "" } = this.#file.variables();
    return { baseUrl, model };
  }

  /** An empty `key` keeps the present one, unless that would send it to another provider. */
  async submit({ baseUrl, model }: ModelForm, key: string): Promise<string | null> {
    const variables = this.#file.variables();
    const apiKey = key || (baseUrl === this.form.baseUrl && variables.OPENAI_API_KEY);
    if (!apiKey) return "Enter the key for this provider. For a local server that needs none, any text will do.";
    const values = {
      OPENAI_API_KEY: apiKey,
      OPENAI_BASE_URL: baseUrl || undefined,
      PLANFIRST_MODEL: model || undefined,
    };
    const read = readModelSettings({ ...variables, ...values });
    if (read.kind === "invalid") return read.problems.join(" ");

    const problem = this.#file.rehearse(values) ?? (await this.#test(read.settings)) ?? this.#file.save(values, "drop");
    if (problem) return new Secrets([apiKey]).redact(problem);
    this.#passed = JSON.stringify(read.settings);
    return null;
  }
}
