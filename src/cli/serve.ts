import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Logger, pino } from "pino";
import { type Probot, ProbotOctokit, Server } from "probot";
import { secretsIn } from "../config/secrets-in.ts";
import { readServerSettings, type ServerSettings } from "../config/server-settings.ts";
import type { Secrets } from "../core/secrets.ts";
import { startEngine } from "../engine/engine.ts";
import { startSweep } from "../engine/sweep.ts";
import { createClones } from "../git/clones.ts";
import { appApi } from "../github/app-api.ts";
import { connectToGitHub, identityOf, withoutProbotsPacing } from "../github/connect.ts";
import { statusOf } from "../github/errors.ts";
import { systemClock } from "../github/pacer.ts";
import { createChatModel } from "../model/chat-model.ts";
import { chooseSandbox } from "../sandbox/choose-sandbox.ts";
import type { SandboxChoice } from "../sandbox/sandbox.ts";
import { answerHealth } from "../server/health.ts";
import { receiveWebhooks } from "../server/intake.ts";
import { GuardedProbot } from "../server/webhook-route.ts";
import { openStorage } from "./storage.ts";

const ENV_FILE = ".env";
const STOP_WITHIN_MS = 8_000;

/** Serves until a signal ends the process. Returns only if it cannot start, with the exit status. */
export async function serve(): Promise<number> {
  if (existsSync(ENV_FILE)) process.loadEnvFile(ENV_FILE);
  const read = readServerSettings(process.env, (path) => readFileSync(path, "utf8"));
  if (read.kind === "invalid") return cannotStart(read.problems);

  const secrets = secretsIn(read.settings);
  const log = pino({
    level: read.settings.logLevel,
    redact: ["req.headers", "*.event", "*.request", "*.response"],
    hooks: { streamWrite: (line) => secrets.redact(line) },
  });
  const stop = await start(read.settings, secrets, log).catch((error: unknown) => {
    process.exit(cannotStart([secrets.redact(error instanceof Error ? error.message : String(error))]));
  });

  await Promise.race([once(process, "SIGTERM"), once(process, "SIGINT")]);
  log.info("Stopping");
  // Whatever is cut off here is in the store, and goes on with the next start.
  const stopped = stop().catch((err: unknown) => log.warn({ err }, "Could not stop cleanly"));
  await Promise.race([stopped, systemClock.sleep(STOP_WITHIN_MS)]);
  process.exit(0);
}

function cannotStart(problems: string[]): number {
  const list = problems.map((problem) => `  - ${problem}`).join("\n");
  console.error(
    `planfirst cannot start:\n${list}\nSettings come from the environment or from ${ENV_FILE}; see docs/server.md.`,
  );
  return 1;
}

async function start(settings: ServerSettings, secrets: Secrets, log: Logger): Promise<() => Promise<void>> {
  const { dataDir, limits, owners, sweepSeconds, writesPerMinute } = settings;
  const model = createChatModel(settings.model);
  const { store, createQueue, close } = await openStorage(settings, log);
  const sandbox = await findSandbox(settings, log);
  const clones = createClones(join(dataDir, "clones"));
  const { server, probot } = await createServer(settings, log);

  const asApp = { appOctokit: await probot.auth(), baseUrl: settings.github.apiUrl, secrets, log };
  const identity = identityOf(asApp.appOctokit);
  const appLogin = await greetGitHub(identity, log);
  const pacing = { writesPerMinute, timers: store.timers, clock: systemClock };
  const connect = connectToGitHub({ ...asApp, ...pacing, identity, owners });

  const common = { store, connect, log, sweepSeconds };
  const engine = await startEngine({ ...common, createQueue, clones, sandbox, model, limits });
  receiveWebhooks(probot, { engine, issues: store.issues, appLogin, owners });
  server.addHandler(answerHealth);
  await server.start();
  const stopSweep = startSweep({ ...common, app: appApi(asApp), receive: engine.receive, owners });

  return async () => {
    stopSweep();
    await Promise.all([server.stop(), engine.stop()]);
    await close();
  };
}

async function createServer(
  { host, port, github }: ServerSettings,
  log: Logger,
): Promise<{ server: Server; probot: Probot }> {
  const server = new Server({
    host,
    port,
    webhookProxy: github.webhookProxyUrl,
    enableStaticFiles: false,
    log,
    Probot: GuardedProbot.defaults({
      appId: github.appId,
      privateKey: github.privateKey,
      secret: github.webhookSecret,
      baseUrl: github.apiUrl,
      Octokit: ProbotOctokit.defaults((options: object) => ({ ...options, ...withoutProbotsPacing })),
    }),
  });
  // The server gives its Probot only to an app function.
  return { server, probot: await new Promise((resolve, reject) => server.load(resolve).catch(reject)) };
}

async function findSandbox(
  { sandbox, dataDir, github: { privateKeyPath } }: ServerSettings,
  log: Logger,
): Promise<SandboxChoice> {
  const secretPaths = [dataDir, ENV_FILE, ...(privateKeyPath ? [privateKeyPath] : [])];
  const choice = await chooseSandbox({ ...sandbox, directory: join(dataDir, "workspaces"), secretPaths });
  if (choice.kind === "missing") {
    log.warn(`There is no sandbox, so plans are written but not implemented. ${choice.reason}`);
  } else if (!choice.sandbox.confines) {
    log.warn("PLANFIRST_SANDBOX is none: a repository's commands run unconfined, as this user");
  } else {
    log.info(`Commands run in ${choice.sandbox.name}`);
    if (process.getuid?.() === 0)
      log.warn("Linux does not hold root to PLANFIRST_MAX_PROCESSES. Run planfirst as an ordinary user");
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
