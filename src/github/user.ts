import * as oauth from "oauth4webapi";
import { z } from "zod";
import { webOriginOf } from "./addresses.ts";
import { plainOctokit } from "./client.ts";
import { orRefusal, statusOf } from "./errors.ts";

// People sign in through the App. Their token can do only what both they and the App may.

export type OAuthApp = { apiUrl: string; clientId: string; clientSecret: string };

/** What a browser must keep while it is on GitHub. */
export type SignInAttempt = { state: string; verifier: string; redirectUri: string };

const ANSWER_WITHIN_MS = 30_000;

export async function beginSignIn(app: OAuthApp, redirectUri: string): Promise<SignInAttempt & { url: string }> {
  const [state, verifier] = [oauth.generateRandomState(), oauth.generateRandomCodeVerifier()];
  const query = new URLSearchParams({
    client_id: app.clientId,
    redirect_uri: redirectUri,
    state,
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
  });
  return { state, verifier, redirectUri, url: `${webOriginOf(app.apiUrl)}/login/oauth/authorize?${query}` };
}

/** Rejects unless GitHub's `answer` belongs to this attempt, and its code is good. */
export async function finishSignIn(
  { apiUrl, clientId, clientSecret }: OAuthApp,
  { state, verifier, redirectUri }: SignInAttempt,
  answer: URLSearchParams,
): Promise<{ login: string; token: string }> {
  const issuer = `${webOriginOf(apiUrl)}/login/oauth`;
  const server = { issuer, token_endpoint: `${issuer}/access_token` };
  const client = { client_id: clientId };
  const signal = AbortSignal.timeout(ANSWER_WITHIN_MS);
  const response = await oauth.authorizationCodeGrantRequest(
    server,
    client,
    oauth.ClientSecretPost(clientSecret),
    oauth.validateAuthResponse(server, client, answer, state),
    redirectUri,
    verifier,
    // The operator chose the scheme, with GITHUB_API_URL.
    { signal, [oauth.allowInsecureRequests]: true },
  );
  // GitHub refuses with a 200.
  const refusal = z.object({ error: z.string() }).safeParse(await response.clone().json()).data;
  if (refusal) throw new Error(`GitHub answered ${refusal.error}.`);
  const { access_token: token } = await oauth.processAuthorizationCodeResponse(server, client, response);
  return { login: (await plainOctokit(apiUrl, token, signal).rest.users.getAuthenticated()).data.login, token };
}

/** The ids of the App's repositories to which this person can push. Null if the token is no longer good. */
export async function maintainedRepositories(apiUrl: string, token: string): Promise<number[] | null> {
  const { paginate } = plainOctokit(apiUrl, token, AbortSignal.timeout(ANSWER_WITHIN_MS));
  const installations = await paginate("GET /user/installations", { per_page: 100 }).catch((error: unknown) =>
    statusOf(error) === 401 ? null : Promise.reject(error),
  );
  if (!installations) return null;
  const lists = installations.map(({ id }) =>
    orRefusal(
      paginate("GET /user/installations/{installation_id}/repositories", { installation_id: id, per_page: 100 }),
    ),
  );
  const repositories = (await Promise.all(lists)).flatMap((list) => (list.kind === "done" ? list.value : []));
  return repositories.filter(({ permissions }) => permissions?.push).map(({ id }) => id);
}
