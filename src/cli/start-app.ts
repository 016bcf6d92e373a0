import { join } from "node:path";
import type { Logger } from "pino";
import type { Probot } from "probot";
import type { AppSettings } from "../config/server-settings.ts";
import type { Meter } from "../core/meter.ts";
import type { Secrets } from "../core/secrets.ts";
import { startEngine } from "../engine/engine.ts";
import { startSweep } from "../engine/sweep.ts";
import { createClones } from "../git/clones.ts";
import { appApi } from "../github/app-api.ts";
import { connectToGitHub, identityOf } from "../github/connect.ts";
import { statusOf } from "../github/errors.ts";
import { systemClock } from "../github/pacer.ts";
import { createModels } from "../model/create-models.ts";
import type { Model, Models } from "../model/model.ts";
import { chooseSandbox } from "../sandbox/choose-sandbox.ts";
import type { SandboxChoice } from "../sandbox/sandbox.ts";
import { type Handler, monitoringRoutes } from "../server/health.ts";
import { receiveWebhooks } from "../server/intake.ts";
import { createMetrics } from "../server/metrics.ts";
import { ENV_FILE } from "./env-file.ts";
import { openStorage } from "./storage.ts";

/** What the app gets from whoever runs it. Probot holds the App's credentials. */
export type Host = { probot: Probot; secrets: Secrets; log: Logger; privateKeyPath: string | null };

export type App = {
  routes: Handler;
  /** Call it once webhooks can arrive, since the sweep asks GitHub to send the failed ones again. */
  startSweeping(): void;
  stop(): Promise<void>;
};

/** Wires all parts together. From then on, each webhook that Probot receives is stored and worked on. */
export async function startApp(settings: AppSettings, host: Host): Promise<App> {
  const { dataDir, limits, owners, sweepSeconds, writesPerMinute } = settings;
  const { probot, secrets, log } = host;
  const meter = createMetrics();
  const models = metered(
    createModels(settings.model, (message) => log.warn(message)),
    meter,
  );
  const { store, createQueue, close } = await openStorage(settings, log);

  const appOctokit = await probot.auth();
  const asApp = { appOctokit, baseUrl: appOctokit.request.endpoint.DEFAULTS.baseUrl, secrets, log };
  const identity = identityOf(appOctokit);
  const [sandbox, appLogin] = await Promise.all([findSandbox(settings, host), greetGitHub(identity, log)]);
  const pacing = { writesPerMinute, timers: store.timers, clock: systemClock };
  const connect = connectToGitHub({ ...asApp, ...pacing, identity, owners, ...{ meter } });

  const common = { store, connect, log, sweepSeconds };
  const clones = createClones(join(dataDir, "clones"));
  const engine = await startEngine({ ...common, createQueue, clones, sandbox, models, limits, secrets, meter });
  receiveWebhooks(probot, { engine, issues: store.issues, appLogin, owners });

  let stopSweep: (() => void) | undefined;
  return {
    routes: monitoringRoutes(() => store.backlog(), meter),
    startSweeping() {
      stopSweep = startSweep({ ...common, app: appApi(asApp), receive: engine.receive, owners });
    },
    async stop() {
      stopSweep?.();
      await engine.stop();
      await close();
    },
  };
}

function metered(models: Models, meter: Meter): Models {
  const counting = (role: keyof Models): Model => ({
    ...models[role],
    async reply(request, signal) {
      const answer = await models[role].reply(request, signal);
      meter.tokensSpent(role, answer.usage);
      return answer;
    },
  });
  return { planner: counting("planner"), implementer: counting("implementer") };
}

async function findSandbox({ sandbox, dataDir }: AppSettings, { privateKeyPath, log }: Host): Promise<SandboxChoice> {
  const secretPaths = [dataDir, ENV_FILE, ...(privateKeyPath ? [privateKeyPath] : [])];
  const choice = await chooseSandbox({ ...sandbox, directory: join(dataDir, "workspaces"), secretPaths });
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

/** Wrong credentials stop the start. An unreachable GitHub does not, since webhooks can be stored without it. */
async function greetGitHub(identity: () => Promise<{ slug: string }>, log: Logger): Promise<string | null> {
  try {
    return `${(await identity()).slug}[bot]`;
  } catch (err) {
    if (statusOf(err) === 401 || statusOf(err) === 404) {
      throw new Error(
        "GitHub does not accept APP_ID with this private key. Check that both belong to one App, and GITHUB_API_URL.",
      );
    }
    log.warn({ err }, "GitHub cannot be reached yet; check GITHUB_API_URL if this lasts");
    return null;
  }
}
