import { setTimeout as sleep } from "node:timers/promises";
import { Command } from "commander";
import { loadEnvFile } from "../../src/cli/env-file.ts";
import { stopSignal } from "../../src/cli/stop-signal.ts";
import { modelVariables, RECOMMENDED_MODEL } from "../../src/config/model-settings.ts";
import { givenIn } from "../../src/config/variables.ts";
import { bubblewrapMissing } from "../../test/sandbox/bubblewrap-available.ts";
import { operatorLink } from "../../test/web/site/operator.ts";
import { buildServer } from "../../test/world/build.ts";
import { startWorld } from "../../test/world/world.ts";
import { chapter, tell } from "./narrator.ts";
import { files, script } from "./sample.ts";
import { playStory } from "./story.ts";

const { live, web } = new Command("npm run demo --")
  .description("Plays the whole flow through the real server, against a local stand-in for GitHub.")
  .option("--live", "use the model that OPENAI_API_KEY, OPENAI_BASE_URL and PLANFIRST_MODEL name, also in .env")
  .option("--web", "show the run on the server's pages too, slowly enough to watch; Ctrl-C ends it")
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts();

const PAUSE_MS = 6_000;

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

/** A live model's commands run unconfined only if the operator has chosen that. */
function liveSettings() {
  loadEnvFile();
  const { OPENAI_API_KEY, PLANFIRST_SANDBOX } = process.env;
  if (!OPENAI_API_KEY) {
    refuse(
      "--live needs OPENAI_API_KEY. For a provider other than OpenAI, set OPENAI_BASE_URL and PLANFIRST_MODEL too.",
    );
  }
  if (bubblewrapMissing && PLANFIRST_SANDBOX !== "none") refuse(`--live needs a sandbox. ${bubblewrapMissing}`);
  const model = Object.keys(modelVariables.shape).map((name) => [name, process.env[name] ?? ""]);
  return { ...Object.fromEntries(model), PLANFIRST_SANDBOX: PLANFIRST_SANDBOX || "auto" };
}

/** Slow enough to watch, and under a name that has a price. */
const watched = (conversation) => sleep(PAUSE_MS / 3).then(() => script(conversation));
const env = live ? liveSettings() : web ? { PLANFIRST_MODEL: RECOMMENDED_MODEL } : {};
const build = await buildServer();
const world = await startWorld({ main: build.main, files, script: web ? watched : script, env, pages: web }).catch(
  async (error) => {
    await build.remove();
    refuse(error.message);
  },
);
const finish = (status: number) => Promise.all([world.close(), build.remove()]).then(() => process.exit(status));
stopSignal().addEventListener("abort", () => finish(130));

chapter("planfirst demo: the real server, real git and real commands, against a local stand-in for GitHub");
tell(
  live
    ? `The model is ${modelVariables.parse(givenIn(env)).PLANFIRST_MODEL}, live.`
    : "The model is scripted: its replies are fixed. Use `npm run demo -- --live` for a real one.",
);
tell(
  world.settings.PLANFIRST_SANDBOX === "none"
    ? "There is no sandbox: commands run with PLANFIRST_SANDBOX=none."
    : "Commands run in the bubblewrap sandbox.",
);

if (web) {
  if (!live) tell(`Its tokens are priced as those of ${RECOMMENDED_MODEL}, and nothing is spent.`);
  tell(`To watch, open this link and choose Runs:\n\n  ${await operatorLink(world)}`);
}

const pause = () => sleep(web ? PAUSE_MS : 0);
const ready = await playStory(world, live ? 30 * 60_000 : 120_000, pause).catch((error) => {
  console.error(`${error.message}\nThe server's log:\n${world.log()}`);
});
if (web && ready) chapter(`The pages stay up until Ctrl-C:\n\n  ${await operatorLink(world)}`);
else await finish(ready ? 0 : 1);
