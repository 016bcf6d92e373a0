import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { Probot, ProbotOctokit, Server } from "probot";
import { readServerSettings, type ServerSettings, secretsIn } from "../config/server-settings.ts";
import type { Environment } from "../config/variables.ts";
import { withoutProbotsPacing } from "../github/client.ts";
import type { Secrets } from "../text/secrets.ts";
import { type Handler, handlerOf } from "../web/router.ts";
import { readText } from "../web/setup/env-file.ts";
import { forwardWebhooks } from "../web/smee.ts";
import { webhookRoute } from "../web/webhook-route.ts";
import { commandName } from "./command-name.ts";
import { ENV_FILE, loadEnvFile } from "./env-file.ts";
import { operatorLink } from "./link.ts";
import { setUp } from "./setup.ts";
import { createLog, startApp } from "./start-app.ts";
import { stopSignal } from "./stop-signal.ts";

const STOP_WITHIN_MS = 8_000;

type StopServing = () => Promise<unknown>;

/** Serves until a signal ends the process. Returns only if it cannot start, with the exit status. */
export async function serve(setup: "always" | "if-needed" = "if-needed"): Promise<number> {
  // Before the file is loaded, since setup must tell the shell's variables from the file's.
  const problems = await setUp(setup);
  if (problems.length > 0) return cannotStart(problems);

  loadEnvFile();
  const read = readServerSettings(process.env, readText);
  if (read.kind === "invalid") return cannotStart(read.problems);

  const secrets = secretsIn(read.settings);
  const log = createLog(read.settings.logLevel, secrets);
  // Listen before starting, since the start resumes jobs and opens the port long before it ends.
  const signalled = once(stopSignal(), "abort");
  const started = startServing(read.settings, secrets, log).catch((error: unknown) => {
    process.exit(cannotStart([secrets.redact(error instanceof Error ? error.message : String(error))]));
  });

  void started.then(async () => {
    // The link is a secret, so it goes to a person's terminal and never into a log.
    if (process.stdout.isTTY)
      console.log(`\nTo watch runs, open this link. Keep it to yourself.\n\n  ${await operatorLink(read.settings)}\n`);
    else log.info(`\`${commandName()} link\` prints the operator's link to this server's pages`);
  });

  await signalled;
  log.info("Stopping");
  // Whatever is cut off here is in the store, and goes on with the next start.
  const stopped = started.then((stop) => stop()).catch((err: unknown) => log.warn({ err }, "Could not stop cleanly"));
  await Promise.race([stopped, sleep(STOP_WITHIN_MS)]);
  process.exit(0);
}

function cannotStart(problems: string[]): number {
  const list = problems.map((problem) => `  - ${problem}`).join("\n");
  console.error(
    `planfirst cannot start:\n${list}\nSettings come from the environment or from ${ENV_FILE}. \`${commandName()} setup\` leads through them.`,
  );
  return 1;
}

/** Resolves once the server listens, with the function that stops it. */
export async function startServing(
  settings: ServerSettings,
  secrets: Secrets,
  log: Logger,
  environment: Environment = process.env,
): Promise<StopServing> {
  const { host, port, github } = settings;
  const server = new Server({
    host,
    port,
    enableStaticFiles: false,
    log,
    Probot: ProbotWithoutRoute.defaults({
      appId: github.appId,
      privateKey: github.privateKey,
      secret: github.webhookSecret,
      baseUrl: github.apiUrl,
      Octokit: ProbotOctokit.defaults((options: object) => ({ ...options, ...withoutProbotsPacing })),
    }),
  });
  // The server gives its Probot only to an app function.
  const probot = await new Promise<Probot>((resolve, reject) => server.load(resolve).catch(reject));

  const app = await startApp(settings, {
    probot,
    secrets,
    log,
    privateKey: github.privateKey,
    privateKeyPath: github.privateKeyPath,
    environment,
  });
  server.addHandler(handlerOf(webhookRoute(app.intake, probot.webhooks.verify, probot.log)));
  server.addHandler(app.routes);
  server.addHandler(app.pages);
  const listening = await server.start();
  const stopForwarding = github.webhookProxyUrl ? forwardWebhooks(github.webhookProxyUrl, listening, log) : null;
  await app.startSweeping();
  return () => {
    stopForwarding?.();
    return Promise.all([server.stop(), app.stop()]);
  };
}

/** Probot's server would put Probot's webhook route before ours. */
class ProbotWithoutRoute extends Probot {
  override async getNodeMiddleware(): Promise<Handler> {
    return async () => false;
  }
}
