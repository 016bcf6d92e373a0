import { Secrets } from "../core/secrets.ts";
import type { ServerSettings } from "./server-settings.ts";

export function secretsIn({ github, model, databaseUrl, sandbox }: ServerSettings): Secrets {
  const own = [github.privateKey, github.webhookSecret, model.apiKey, databaseUrl ?? ""];
  return new Secrets([...own, ...Object.values(sandbox.setup.env)]);
}
