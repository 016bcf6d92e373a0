import { Octokit } from "@octokit/rest";
import { Command } from "commander";
import { stopSignal } from "../../src/cli/stop-signal.ts";
import { printable } from "../../src/text/printable.ts";
import { Secrets } from "../../src/text/secrets.ts";
import { cleanUp, type Made } from "./clean-up.ts";
import { playJourney } from "./journey.ts";
import { prepare } from "./prepare.ts";

const REQUEST_TIMEOUT_MS = 30_000;

const command = new Command("npm run live --")
  .description(
    "Plays the whole flow on GitHub, as the owner of GITHUB_TOKEN, against a server that is already running.",
  )
  .requiredOption("--repo <owner/name>", "a scratch repository on which the App is installed")
  .option("--minutes <number>", "how long to wait for each step", "20")
  .option("--poll <seconds>", "how long to wait between looks", "5")
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse();

const options = command.opts();
const { GITHUB_TOKEN: token, GITHUB_API_URL: apiUrl } = process.env;
const [, owner, repo] = /^([\w-]+)\/([\w.-]+)$/.exec(options.repo) ?? [];
if (!repo) command.error("--repo must be owner/name, such as example-org/scratch.");
if (!(options.minutes > 0 && options.poll > 0)) command.error("--minutes and --poll must be numbers above 0.");
if (!token)
  command.error("Set GITHUB_TOKEN to a token of yours that can write to the repository; see CONTRIBUTING.md.");

const secrets = new Secrets([token]);
const tell = (text: string) => console.log(secrets.redact(printable(text)));
const octokit = new Octokit({
  auth: token,
  baseUrl: apiUrl?.replace(/\/+$/, "") || undefined,
  log: { debug() {}, info() {}, warn() {}, error() {} },
});
octokit.hook.before("request", (request) => {
  request.request = { ...request.request, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) };
});
const github = { octokit, at: { owner, repo } };

const { label, isNewLabel } = await prepare(github).catch((error) => {
  tell(`Nothing was created. ${error.message}`);
  process.exit(1);
});
tell(`In ${options.repo}, this opens an issue with the ${isNewLabel ? "new " : ""}label "${label}", comments on the plan, and approves it unread.
The App adds a branch and a pull request, which spends model tokens and starts the repository's workflows.
Nothing is merged. At the end the issue and the pull request are closed, and the branch${isNewLabel ? " and the label are" : " is"} deleted.
`);

// Under npm one Ctrl-C can arrive twice, and the second must not cut the cleaning short.
const signal = stopSignal();

const made: Made = { issue: null, label: isNewLabel ? label : null };
const patience = { limitMs: options.minutes * 60_000, pollMs: options.poll * 1000, signal };
const passed = await playJourney(github, { label, made, patience, tell }).then(
  () => true,
  (error) => tell(signal.aborted ? "Interrupted." : `failed  ${error.message}`),
);
const isClean = await cleanUp(github, made, tell);
if (passed) tell("\nThe whole flow works.");
process.exitCode = signal.aborted ? 130 : passed && isClean ? 0 : 1;
