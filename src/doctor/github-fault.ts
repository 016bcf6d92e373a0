import { ZodError } from "zod";
import { rateLimitWait, refusalOf, rejectsApp, statusOf } from "../github/errors.ts";
import { type DoctorFinding, failed } from "./finding.ts";

/** Why a request to GitHub failed. */
export function judgeGitHubFault(error: unknown, now = Date.now()): DoctorFinding[] {
  const said = error instanceof Error ? error.message.replace(/ - https:\S+$/, "").split("\n")[0] : String(error);
  const status = statusOf(error);
  const wait = rateLimitWait(error, now);
  const apiUrl = "It is https://api.github.com, or on GitHub Enterprise Server https://HOST/api/v3.";

  if (error instanceof ZodError) return [failed("The answer is not GitHub's.", `Check GITHUB_API_URL. ${apiUrl}`)];
  if (wait !== null) return [failed("GitHub's rate limit is spent.", `Try again in ${Math.ceil(wait / 1000)} s.`)];
  if (status === 401 && /'(iat|exp)'/.test(said ?? "")) {
    return [failed("GitHub refuses the App's token for its date.", "Correct this machine's clock.")];
  }
  if (rejectsApp(error)) {
    const fix = "Check that both belong to one App and that the key was not deleted, and check GITHUB_API_URL.";
    return [failed(`GitHub does not accept APP_ID with this private key (${status}).`, fix)];
  }
  const refusal = refusalOf(error);
  if (refusal) {
    const fix = "Give the App the permissions in app.yml, and check any IP allow list.";
    return [failed(`GitHub refused: ${refusal.reason}`, fix)];
  }
  return [failed(`GitHub cannot be reached: ${said}`, "Check the network, GitHub's status and GITHUB_API_URL.")];
}
