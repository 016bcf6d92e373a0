import { Secrets } from "../text/secrets.ts";
import type { AppSettings } from "./server-settings.ts";

type Credentials = { github: { privateKey: string; webhookSecret: string } };

export function secretsIn({ github, model, databaseUrl, sandbox }: AppSettings & Credentials): Secrets {
  const own = [github.privateKey, github.webhookSecret, model.apiKey, databaseUrl ?? ""];
  return new Secrets([...own, ...Object.values(sandbox.setup.env)]);
}
