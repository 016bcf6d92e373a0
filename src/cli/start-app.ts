import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type DestinationStream, type Logger, pino } from "pino";
import type { ApplicationFunctionOptions, Probot } from "probot";
import { createExtensions } from "../acp/extensions.ts";
import { readPrivateKey } from "../config/github-settings.ts";
import { type AppSettings, readAppSettings, secretsIn } from "../config/server-settings.ts";
import { type Environment, givenIn } from "../config/variables.ts";
import { startEngine } from "../engine/engine.ts";
import { systemClock } from "../engine/ports.ts";
import { createClones } from "../git/clones.ts";
import { AppApi } from "../github/app-api.ts";
import { LAG_MS, withTimeLimit } from "../github/client.ts";
import { connectToGitHub, identityOf } from "../github/connect.ts";
import { rejectsApp } from "../github/errors.ts";
import { gitHubForge } from "../github/forge.ts";
import { startSweep } from "../github/sweep.ts";
import { runJob } from "../jobs/run-job.ts";
import { createModels } from "../model/create-models.ts";
import { chooseSandbox } from "../sandbox/choose-sandbox.ts";
import type { SandboxChoice } from "../sandbox/sandbox.ts";
import type { Secrets } from "../text/secrets.ts";
import { createIntake, webhookNames } from "../web/intake.ts";
import { createMetrics, monitoringRoutes } from "../web/monitoring.ts";
import { handlerOf } from "../web/router.ts";
import { readText } from "../web/setup/env-file.ts";
import { ENV_FILE } from "./env-file.ts";
import { openStorage } from "./open-storage.ts";
import { notingWebhooks, startSite } from "./start-site.ts";

const LOGIN_WITHIN_MS = 10_000;

/** What the app gets from whoever runs it. Probot holds the App's credentials. */
type Host = {
  probot: Probot;
  secrets: Secrets;
  log: Logger;
  privateKey: string;
  privateKeyPath: string | null;
  environment: Environment;
};

/** Wires all parts together. From then on, each webhook that is given to `intake` is stored and worked on. */
export async function startApp(settings: AppSettings, host: Host) {
  const { probot, secrets, log, privateKey, privateKeyPath, environment } = host;
  const { dataDir, limits, owners, publicUrl, sweepSeconds, writesPerMinute } = settings;
  const meter = createMetrics();
  const models = createModels(settings.model, (message) => log.warn(message));
  const extensions = createExtensions(settings.model, secrets);
  const { store, createQueue, close } = await openStorage(settings, log);

  const appOctokit = withTimeLimit(await probot.auth());
  const asApp = { appOctokit, baseUrl: appOctokit.request.endpoint.DEFAULTS.baseUrl, secrets, log };
  const identity = identityOf(asApp);
  const appLogin = await readAppLogin(identity, log);
  const pacing = { writesPerMinute, timers: store.timers, clock: systemClock };
  const connect = connectToGitHub({ ...asApp, ...pacing, identity, owners, meter });

  const common = { store, connect, log, sweepSeconds, lagMs: LAG_MS };
  // Only jobs need the sandbox, so webhooks are stored while it is being tested.
  const sandbox = findSandbox(settings, privateKeyPath, log);
  const clones = createClones(join(dataDir, "clones"));
  const openForge = gitHubForge(connect, clones);
  const ports = { ...common, clock: systemClock, openForge, runJob, sandbox, models, limits, secrets, meter };
  const engine = await startEngine({ ...ports, extensions, publicUrl }, createQueue);
  // An embedding server may hold the key where the app cannot read it. Sessions then last as long as the process.
  const site = startSite(settings, { ...asApp, store, sandbox, environment, appKey: privateKey || randomUUID() });
  const intake = createIntake({
    engine,
    issues: store.issues,
    appLogin,
    owners,
    log,
    onNewPermissions: connect.forgetTokens,
  });

  let stopSweep: (() => void) | undefined;
  return {
    intake: notingWebhooks(intake, store, log),
    pages: site.routes,
    routes: handlerOf(monitoringRoutes(() => store.backlog(), meter)),
    /** Call it once webhooks can arrive, since the sweep asks GitHub to send the failed ones again. */
    async startSweeping(): Promise<void> {
      stopSweep = startSweep({ ...common, app: new AppApi(asApp), receive: engine.receive, owners });
    },
    async stop(): Promise<void> {
      stopSweep?.();
      await Promise.all([engine.stop(), site.stop()]);
      await close();
    },
  };
}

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
  const app = await startApp(read.settings, {
    probot,
    secrets,
    log,
    privateKey: github.privateKey,
    privateKeyPath: env.PRIVATE_KEY_PATH ?? null,
    environment: env,
  });
  probot.on([...webhookNames], app.intake);
  options.addHandler?.(app.routes);
  // Only when asked for, since `/` and `/runs` may be the host's own.
  if (read.settings.publicUrl) options.addHandler?.(app.pages);
  await app.startSweeping();
}

/** Probot logs the address of every request, and ignores its own `loggingOptions`. */
const addressWithToken = /([" ]\/(?:operator|auth|setup)\/)(?:[^\s"\\]|\\.)+/g;

/** JSON lines on standard output or `destination`, from which every secret is taken out. */
export function createLog(level: string, secrets: Secrets, destination?: DestinationStream): Logger {
  return pino(
    {
      level,
      redact: ["req.headers", "res.headers", "*.event", "*.request", "*.response"],
      hooks: { streamWrite: (line) => secrets.redact(line).replace(addressWithToken, "$1[hidden]") },
    },
    destination,
  );
}

/** Wrong credentials stop the start. An unreachable GitHub does not, since webhooks can be stored without it. */
async function readAppLogin(identity: () => Promise<{ slug: string }>, log: Logger): Promise<string | null> {
  try {
    const silence = sleep(LOGIN_WITHIN_MS, null, { ref: false });
    const app = await Promise.race([identity(), silence]);
    if (app) return `${app.slug}[bot]`;
    throw new Error(`No answer within ${LOGIN_WITHIN_MS / 1000} seconds.`);
  } catch (err) {
    if (rejectsApp(err)) {
      throw new Error(
        "GitHub does not accept APP_ID with this private key. Check that both belong to one App, and GITHUB_API_URL.",
      );
    }
    log.warn({ err }, "GitHub cannot be reached yet; check GITHUB_API_URL if this lasts");
    return null;
  }
}

/** Finds the server's sandbox, and logs which it is. Never rejects: without one, the server still plans. */
async function findSandbox(settings: AppSettings, keyPath: string | null, log: Logger): Promise<SandboxChoice> {
  const { sandbox, dataDir } = settings;
  const secretPaths = [dataDir, ENV_FILE, ...(keyPath ? [keyPath] : [])];
  const choice = await chooseSandbox({ ...sandbox, directory: join(dataDir, "workspaces"), secretPaths }).catch(
    (err: unknown): SandboxChoice => {
      log.error({ err }, "Could not look for a sandbox");
      return { kind: "missing", reason: "The server's log says why. Mend that, and start the server again." };
    },
  );
  if (choice.kind === "missing") {
    log.warn(`There is no sandbox, so plans are written but not implemented. ${choice.reason}`);
  } else if (!choice.sandbox.confines) {
    log.warn("PLANFIRST_SANDBOX is none: a repository's commands run unconfined, as this user");
  } else {
    log.info(`Commands run in ${choice.sandbox.name}`);
    if (process.getuid?.() === 0) log.warn("Commands run as root, whom not every limit holds. Run as an ordinary user");
  }
  return choice;
}
