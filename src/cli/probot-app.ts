import type { ApplicationFunctionOptions, Probot } from "probot";
import { readPrivateKey } from "../config/github-settings.ts";
import { readAppSettings, secretsIn } from "../config/server-settings.ts";
import { givenIn } from "../config/variables.ts";
import { readText } from "../web/setup/env-file.ts";
import { webhookNames } from "../web/translate.ts";
import { createLog } from "./log.ts";
import { startApp } from "./start-app.ts";

/** The app inside someone else's Probot, which has the App's credentials. All other settings are the environment's. */
export async function loadInto(probot: Probot, options: Partial<ApplicationFunctionOptions>): Promise<void> {
  const env = givenIn(process.env);
  const read = readAppSettings(env);
  if (read.kind === "invalid") throw new Error(`planfirst cannot start: ${read.problems.join(" ")}`);

  const key = readPrivateKey(env, readText);
  const github = { privateKey: "pem" in key ? key.pem : "", webhookSecret: env.WEBHOOK_SECRET ?? "" };
  const secrets = secretsIn({ ...read.settings, github });
  // Not Probot's log, from which the secrets could not be taken out.
  const log = createLog(read.settings.logLevel, secrets);
  const app = await startApp(read.settings, { probot, secrets, log, privateKeyPath: env.PRIVATE_KEY_PATH ?? null });
  probot.on([...webhookNames], app.intake);
  options.addHandler?.(app.routes);
  await app.startSweeping();
}
