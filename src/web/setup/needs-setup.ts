import type { Environment } from "../../config/variables.ts";
import type { EnvFile } from "./env-file.ts";

const CREDENTIALS = ["APP_ID", "PRIVATE_KEY", "PRIVATE_KEY_PATH", "WEBHOOK_SECRET"];

/** Any of the App's. A model's key says nothing, since many shells have one. */
export function hasCredentials(variables: Environment): boolean {
  return CREDENTIALS.some((name) => name in variables);
}

/** Whether a plain start should set up, rather than serve or stop at what is missing. */
export function needsSetup(file: EnvFile): boolean {
  const variables = file.variables();
  return !hasCredentials(variables) || (file.isUnfinished() && !variables.OPENAI_API_KEY);
}
