import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { pino } from "pino";
import { githubVariables } from "../config/github-settings.ts";
import type { ModelSettings } from "../config/model-settings.ts";
import { defaultSettings } from "../config/repository-settings.ts";
import { readSandboxSettings, type SandboxSettings } from "../config/sandbox-settings.ts";
import { readServerSettings, type ServerSettings, serverVariables, variableNames } from "../config/server-settings.ts";
import { type Environment, problemsOf, readVariables } from "../config/variables.ts";
import { checkModel } from "../doctor/check-model.ts";
import { createModels } from "../model/create-models.ts";
import { NEEDS_RESTART } from "../model/failure.ts";
import { chooseSandbox } from "../sandbox/choose-sandbox.ts";
import { EnvFile, readText } from "../web/setup/env-file.ts";
import { listen } from "../web/setup/routes.ts";
import { createSetupFlow, type SandboxProgress } from "../web/setup/setup.ts";
import { readAppManifest } from "./app-manifest.ts";
import { commandName } from "./command-name.ts";
import { ENV_FILE } from "./env-file.ts";
import { openStorage } from "./open-storage.ts";

/** A local server may first have to load its model. */
const MODEL_ANSWERS_WITHIN_S = 120;

const SIGNALS = ["SIGINT", "SIGTERM"] as const;

type Machine = { platform: NodeJS.Platform; isRoot: boolean; has(program: string): boolean };

const INSTALLERS = { "apt-get": "install", dnf: "install", zypper: "install", pacman: "-S", apk: "add" };

/**
 * Serves the setup page until `.env` is complete and the port is free again. Gives the problems that prevent that.
 * `.env` must not have been loaded yet, or its variables would pass for the environment's, which setup cannot change.
 */
export async function setUp(when: "always" | "if-needed"): Promise<string[]> {
  const file = new EnvFile(ENV_FILE, process.env);
  try {
    if (when === "if-needed" && !file.needsSetup()) return [];
    return await serveSetupPage(file);
  } catch (error) {
    const { code, syscall, message, port } = error as NodeJS.ErrnoException & { port?: number };
    if (!syscall) throw error;
    if (code === "EADDRINUSE")
      return [`Port ${port} is already in use. Stop what listens there, or set PORT to another.`];
    return [`${/^(listen|getaddrinfo)$/.test(syscall) ? "HOST and PORT" : file.path} cannot be used: ${message}`];
  }
}

/** Resolves once the page has finished and closed, or with the problems that keep it from opening. */
async function serveSetupPage(file: EnvFile): Promise<string[]> {
  const variables = file.variables();
  const server = readVariables(serverVariables, variables);
  const github = readVariables(githubVariables.pick({ GITHUB_API_URL: true }), variables);
  if (server.kind === "invalid" || github.kind === "invalid") return problemsOf(server, github);
  const unwritable = file.checkWritable({});
  if (unwritable) return [unwritable, ...problemsOf(readServerSettings(variables, readText))];

  const apiUrl = github.settings.GITHUB_API_URL.replace(/\/+$/, "");
  const setup = createSetupFlow({ file, template: readAppManifest(), apiUrl, testModel, findSandbox, tryStorage });
  const { link, finished } = await listen(setup, server.settings.HOST, server.settings.PORT, commandName());
  // A container's first process ignores a signal that it does not handle.
  const quit = (): never => process.exit(0);
  for (const signal of SIGNALS) process.on(signal, quit);
  console.log(`To set up planfirst, open this link. Keep it to yourself.\n\n  ${link}\n`);

  const [installUrl] = await Promise.all([finished, setup.lookForSandbox()]);
  for (const signal of SIGNALS) process.off(signal, quit);
  console.log(`Setup is complete. Install the App at ${installUrl}, then label an issue "${defaultSettings.label}".`);
  return [];
}

async function testModel(settings: ModelSettings): Promise<string | null> {
  const signal = AbortSignal.timeout(MODEL_ANSWERS_WITHIN_S * 1000);
  let lastFailure: string | undefined;
  try {
    // The server logs the same warnings once it runs.
    const models = createModels(settings, () => {}, {
      retryDelayMs: 100,
      onRetry: ({ error }) => {
        lastFailure = error.message;
      },
    });
    for (const model of new Set(Object.values(models))) {
      lastFailure = undefined;
      const check = await checkModel(model, signal);
      if (check.kind === "fails") return [check.problem, check.fix].join(" ").replace(NEEDS_RESTART, "").trim();
    }
    return null;
  } catch (error) {
    if (!signal.aborted) return (error as Error).message;
    return lastFailure ?? `The model did not answer in ${MODEL_ANSWERS_WITHIN_S} seconds.`;
  }
}

function tryStorage(settings: ServerSettings): Promise<string | null> {
  return openStorage(settings, pino({ level: "silent" }))
    .then(({ close }) => close())
    .then(
      () => null,
      ({ message }: Error) => `${message} Correct that, and press the button again.`,
    );
}

async function findSandbox(variables: Environment): Promise<SandboxProgress> {
  const read = readSandboxSettings(variables, variableNames);
  if (read.kind === "invalid") return { kind: "missing", reason: read.problems.join(" "), command: null };
  const dataDir = serverVariables.shape.PLANFIRST_DATA_DIR.parse(variables.PLANFIRST_DATA_DIR);
  const secretPaths = [dataDir, ENV_FILE, ...(variables.PRIVATE_KEY_PATH ? [variables.PRIVATE_KEY_PATH] : [])];
  // Not the data directory: choosing a sandbox clears out its workspaces, and a server may be using them.
  const directory = await mkdtemp(join(tmpdir(), "planfirst-setup-"));
  const choice = await chooseSandbox({ ...read.settings, directory, secretPaths }).finally(() =>
    rm(directory, { recursive: true, force: true }),
  );
  if (choice.kind === "ready") return { kind: "ready", name: choice.sandbox.name, confines: choice.sandbox.confines };
  const machine = { platform: process.platform, isRoot: process.getuid?.() === 0, has: isOnPath };
  return { ...choice, command: installCommand(read.settings.wanted, machine) };
}

function isOnPath(program: string): boolean {
  return (process.env.PATH ?? "").split(delimiter).some((directory) => existsSync(join(directory, program)));
}

/** The one command that installs a sandbox on a machine where none works. Null if installing would not help. */
export function installCommand(wanted: SandboxSettings["wanted"], { platform, isRoot, has }: Machine): string | null {
  const bubblewrap = platform === "linux" && ["auto", "bubblewrap"].includes(wanted) && !has("bwrap");
  const podman = ["auto", "container"].includes(wanted) && !has("podman") && !has("docker");
  if (platform === "darwin" && podman) return "brew install podman && podman machine init --now";
  const installer = Object.entries(INSTALLERS).find(([program]) => has(program));
  if (!installer || !(bubblewrap || podman)) return null;
  return [...(isRoot ? [] : ["sudo"]), ...installer, bubblewrap ? "bubblewrap" : "podman"].join(" ");
}
