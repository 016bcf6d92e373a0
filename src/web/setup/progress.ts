import type { AppForm } from "./app-form.ts";
import type { ModelForm } from "./model-step.ts";

export type Step = "app" | "model" | "sandbox" | "start";

export type AppProgress =
  | { kind: "none" }
  /** GitHub has created it, and its credentials could not be fetched or saved yet. */
  | { kind: "unsaved" }
  | { kind: "faulty"; problems: string[] }
  | { kind: "ready"; id: number };

export type SandboxProgress =
  | { kind: "looking" }
  | { kind: "ready"; name: string; confines: boolean }
  | { kind: "missing"; reason: string; command: string | null };

/** All that the page is told, so it holds no secret. */
export type Progress = {
  envPath: string;
  app: AppProgress;
  appForm: AppForm;
  /** `working` names the model once it has passed its test. */
  model: { form: ModelForm; hasKey: boolean; working: string | null };
  sandbox: SandboxProgress;
  problems: Partial<Record<Step, string | null>>;
};
