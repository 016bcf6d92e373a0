import { resolve } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { startStandIn } from "./stand-in.ts";

const WRONG_CALL = 2;

function milliseconds(text: string) {
  if (!/^\d{1,6}$/.test(text)) throw new InvalidArgumentError("It must be a whole number below a million.");
  return Number(text);
}

const command = new Command("stand-in")
  .description("Serves a local GitHub on loopback, and prints how to reach it as one line of JSON.")
  .requiredOption("--from <git dir>", "the repository to copy; its current branch becomes the default one")
  .requiredOption("--webhook-url <url>", "where to send the app's webhooks")
  .option(
    "--lag-ms <ms>",
    "the longest that a read lags behind writes and webhooks, or a new token is refused",
    milliseconds,
    0,
  )
  .option("--latency-ms <ms>", "added to each request", milliseconds, 0)
  .option("--callback-url <url>", "where people who sign in through the App may be sent back to")
  .option("--private", "make the repository private", false)
  .showHelpAfterError()
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : WRONG_CALL))
  .parse();

// The handlers are in place before the start, so that an early signal also leaves nothing behind.
const stopped = new Promise((stop) => {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, stop);
});

const { webhookUrl, lagMs, latencyMs, ...options } = command.opts();
const switches = { lagMs, tokenLagMs: lagMs, latencyMs, lagForPeople: true, isPrivate: options.private };
// `npm run` moves to the package's root, and leaves the caller's folder in INIT_CWD.
const from = resolve(process.env.INIT_CWD ?? ".", options.from);
const standIn = await startStandIn({
  from,
  webhookUrl,
  switches,
  callbackUrls: options.callbackUrl && [options.callbackUrl],
}).catch((error: Error) => {
  console.error(`error: ${error.message}`);
  return process.exit(WRONG_CALL);
});
const { apiUrl, repo, gitUrl, env, tokens, oauth } = standIn;
console.log(JSON.stringify({ apiUrl, repo, gitUrl, env, tokens, ...(options.callbackUrl && { oauth }) }));

await stopped;
await standIn.close();
