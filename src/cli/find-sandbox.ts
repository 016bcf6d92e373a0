import { join } from "node:path";
import type { Logger } from "pino";
import type { AppSettings } from "../config/server-settings.ts";
import { chooseSandbox } from "../sandbox/choose-sandbox.ts";
import type { SandboxChoice } from "../sandbox/sandbox.ts";
import { ENV_FILE } from "./env-file.ts";

/** The server's sandbox, of which the log is told. Never rejects: without one, the server still plans. */
export async function findSandbox(
  { sandbox, dataDir }: AppSettings,
  privateKeyPath: string | null,
  log: Logger,
): Promise<SandboxChoice> {
  const secretPaths = [dataDir, ENV_FILE, ...(privateKeyPath ? [privateKeyPath] : [])];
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
