import { Command } from "commander";
import { loadEnvFile } from "../../src/cli/env-file.ts";
import { stopSignal } from "../../src/cli/stop-signal.ts";
import { modelVariables } from "../../src/config/model-settings.ts";
import { givenIn } from "../../src/config/variables.ts";
import { bubblewrapMissing } from "../../test/sandbox/bubblewrap-available.ts";
import { buildServer } from "../../test/world/build.ts";
import { startWorld } from "../../test/world/world.ts";
import { chapter, tell } from "./narrator.ts";
import { files, script } from "./sample.ts";
import { playStory } from "./story.ts";

const { live } = new Command("npm run demo --")
  .description("Plays the whole flow through the real server, against a local stand-in for GitHub.")
  .option("--live", "use the model that OPENAI_API_KEY, OPENAI_BASE_URL and PLANFIRST_MODEL name, also in .env")
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts();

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

const env = live ? liveSettings() : {};
const build = await buildServer();
const world = await startWorld({ main: build.main, files, script, env }).catch(async (error) => {
  await build.remove();
  refuse(error.message);
});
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

const ready = await playStory(world, live ? 30 * 60_000 : 60_000).catch((error) => {
  console.error(`${error.message}\nThe server's log:\n${world.log()}`);
});
await finish(ready ? 0 : 1);
