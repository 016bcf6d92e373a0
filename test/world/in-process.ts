import { readFileSync } from "node:fs";
import { startServing } from "../../src/cli/serve.ts";
import { createLog } from "../../src/cli/start-app.ts";
import { readServerSettings, secretsIn } from "../../src/config/server-settings.ts";
import { until } from "./until.ts";

/** The variables that a server reads as settings. Any other would have to be in its process's environment. */
const SETTING =
  /^(PLANFIRST_(?!SETUP_ENV)\w+|OPENAI_\w+|APP_ID|PRIVATE_KEY|WEBHOOK_SECRET|GITHUB_\w+|DATABASE_URL|PORT|LOG_LEVEL)$/;

/** All that `planfirst serve` starts, inside this process, which spares each test the loading of the program. */
export async function startInProcess(env: Record<string, string>) {
  const other = Object.keys(env).find((name) => !SETTING.test(name));
  if (other) needsOwnProcess(other);

  const read = readServerSettings({ HOST: "127.0.0.1", ...env }, (path) => readFileSync(path, "utf8"));
  if (read.kind === "invalid") throw new Error(`The server did not start:\n${read.problems.join("\n")}`);
  const secrets = secretsIn(read.settings);
  let log = "";
  const destination = {
    write(line: string) {
      log += line;
    },
  };
  const stop = await startServing(read.settings, secrets, createLog(read.settings.logLevel, secrets, destination), env);

  return {
    url: `http://127.0.0.1:${env.PORT}`,
    log: () => log,
    pause: () => needsOwnProcess("SIGSTOP"),
    async stop(signal?: NodeJS.Signals) {
      if (signal) needsOwnProcess(signal);
      // Only the end of a process cuts these two off, so here they would outlive their server.
      await until("the first sweep is over", () => /Swept GitHub|sweep of GitHub failed/.test(log));
      await until("a sandbox is chosen", () => /Commands run in|SANDBOX is none|There is no sandbox/.test(log));
      await stop();
    },
  };
}

function needsOwnProcess(what: string): never {
  throw new Error(`${what} needs a server in a process of its own. Give the journey \`ownProcess: true\`.`);
}
