import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import type { AppSettings } from "../config/server-settings.ts";
import type { Environment } from "../config/variables.ts";
import { readSettingParts } from "../doctor/settings.ts";
import { webOriginOf } from "../github/addresses.ts";
import { type AppFacts, readAppFacts } from "../github/app-facts.ts";
import type { AppClient } from "../github/client.ts";
import type { SandboxChoice } from "../sandbox/sandbox.ts";
import type { Store } from "../store/store.ts";
import type { Intake } from "../web/intake.ts";
import { handlerOf } from "../web/router.ts";
import { Sessions } from "../web/sessions.ts";
import { readText } from "../web/setup/env-file.ts";
import type { ServerFacts } from "../web/site/home.ts";
import { siteRoutes } from "../web/site/routes.ts";
import { readAppManifest } from "./app-manifest.ts";
import { commandName } from "./command-name.ts";
import { ENV_FILE } from "./env-file.ts";

type Parts = AppClient & { store: Store; sandbox: Promise<SandboxChoice>; appKey: string; environment: Environment };

const LAST_WEBHOOK = "last-webhook";
const NOTE_WEBHOOK_EVERY_MS = 10_000;

/** Wires the pages to the server that they tell of. */
export function startSite(settings: AppSettings, parts: Parts) {
  const { store, secrets, log, baseUrl, environment } = parts;
  const stopping = new AbortController();
  const command = commandName(environment);
  const known: Pick<ServerFacts, "app" | "sandbox" | "doctor"> = { app: null, sandbox: null, doctor: null };
  void parts.sandbox.then((choice) => {
    known.sandbox =
      choice.kind === "ready" ? { name: choice.sandbox.name, confines: choice.sandbox.confines } : "missing";
  });

  const appFacts = new LRUCache<"app", AppFacts>({
    max: 1,
    ttl: 60_000,
    fetchMethod: () => readAppFacts(parts.appOctokit),
  });
  let examining: Promise<void> | undefined;

  /** Only when the operator looks, since it calls the model. */
  function examine(): void {
    if (examining && !known.doctor) return;
    known.doctor = null;
    const checked = {
      settings: readSettingParts(environment, readText),
      manifest: readAppManifest(),
      envFile: ENV_FILE,
    };
    examining = import("../doctor/examine.ts")
      .then((doctor) => doctor.examine({ ...checked, signal: stopping.signal, timeoutMs: 30_000 }, { command }))
      .catch((error: Error) => [{ name: "doctor", status: "failed" as const, message: error.message }])
      .then((findings) => void Object.assign(known, { doctor: { at: Date.now(), findings } }));
  }

  async function facts(): Promise<ServerFacts> {
    if (!examining) examine();
    known.app = (await appFacts.fetch("app").catch(() => null)) ?? known.app;
    return {
      ...known,
      models: { planner: settings.model.planner, implementer: settings.model.implementer },
      lastWebhookAt: await store.timers.read(LAST_WEBHOOK),
      backlog: await store.backlog(),
      workers: settings.limits.jobs,
      canSignIn: settings.oauth !== null,
    };
  }

  const routes = siteRoutes({
    ...{ store, secrets, log, command, publicUrl: settings.publicUrl, stopping: stopping.signal },
    sessions: new Sessions(parts.appKey),
    oauth: settings.oauth && { ...settings.oauth, apiUrl: baseUrl },
    github: webOriginOf(baseUrl),
    server: { facts, examine },
  });
  const fillingIn = store.overviews.fillIn().catch((err) => log.warn({ err }, "Some older runs are not listed"));
  return {
    routes: handlerOf(routes),
    async stop(): Promise<void> {
      stopping.abort();
      await Promise.all([examining, fillingIn]);
    },
  };
}

/** Keeps the time of the last webhook, for the operator's page. No webhook waits for that. */
export function notingWebhooks(intake: Intake, store: Store, log: Logger): Intake {
  let notedAt = 0;
  return async (webhook) => {
    await intake(webhook);
    if (Date.now() - notedAt < NOTE_WEBHOOK_EVERY_MS) return;
    notedAt = Date.now();
    store.timers.advance(LAST_WEBHOOK, notedAt, 0).catch((err) => log.debug({ err }, "A webhook's time was not kept"));
  };
}
