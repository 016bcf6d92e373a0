import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import type { Probot } from "probot";
import type { AppSettings } from "../config/server-settings.ts";
import { startEngine } from "../engine/engine.ts";
import { type Meter, systemClock } from "../engine/ports.ts";
import { createClones } from "../git/clones.ts";
import { connectToGitHub, identityOf } from "../github/connect.ts";
import { statusOf } from "../github/errors.ts";
import { gitHubForge } from "../github/forge.ts";
import { runJob } from "../jobs/run-job.ts";
import { createModels } from "../model/create-models.ts";
import type { Model, Models } from "../model/model.ts";
import type { Secrets } from "../text/secrets.ts";
import { createIntake, type Intake } from "../web/intake.ts";
import { createMetrics, monitoringRoutes } from "../web/monitoring.ts";
import { type Handler, handlerOf } from "../web/router.ts";
import { openStorage } from "./storage.ts";

const GREET_WITHIN_MS = 10_000;

/** What the app gets from whoever runs it. Probot holds the App's credentials. */
export type Host = { probot: Probot; secrets: Secrets; log: Logger; privateKeyPath: string | null };

export type App = {
  intake: Intake;
  routes: Handler;
  /** Call it once webhooks can arrive, since the sweep asks GitHub to send the failed ones again. */
  startSweeping(): Promise<void>;
  stop(): Promise<void>;
};

/** Wires all parts together. From then on, each webhook that is given to `intake` is stored and worked on. */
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
  const appLogin = await greetGitHub(identity, log);
  const pacing = { writesPerMinute, timers: store.timers, clock: systemClock };
  const connect = connectToGitHub({ ...asApp, ...pacing, identity, owners, meter });

  const common = { store, connect, log, sweepSeconds };
  // Storing a webhook needs neither the sandbox nor the sweep, so the server listens without waiting for them.
  const sandbox = import("./find-sandbox.ts").then(({ findSandbox }) =>
    findSandbox(settings, host.privateKeyPath, log),
  );
  const clones = createClones(join(dataDir, "clones"));
  const openForge = gitHubForge(connect, clones);
  const ports = { ...common, clock: systemClock, openForge, runJob, sandbox, models, limits, secrets, meter };
  const engine = await startEngine(ports, createQueue);

  let stopSweep: (() => void) | undefined;
  return {
    intake: createIntake({ engine, issues: store.issues, appLogin, owners }),
    routes: handlerOf(monitoringRoutes(() => store.backlog(), meter)),
    async startSweeping() {
      const [{ startSweep }, { appApi }] = await Promise.all([
        import("../github/sweep.ts"),
        import("../github/app-api.ts"),
      ]);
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

/** Wrong credentials stop the start. An unreachable GitHub does not, since webhooks can be stored without it. */
async function greetGitHub(identity: () => Promise<{ slug: string }>, log: Logger): Promise<string | null> {
  try {
    const silence = sleep(GREET_WITHIN_MS, null, { ref: false });
    const app = await Promise.race([identity(), silence]);
    if (app) return `${app.slug}[bot]`;
    throw new Error(`No answer within ${GREET_WITHIN_MS / 1000} seconds.`);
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
