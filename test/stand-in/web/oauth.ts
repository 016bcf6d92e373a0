import { createHash, randomBytes } from "node:crypto";
import { found, Refusal } from "../http/refusal.ts";
import type { Reply } from "../http/route.ts";
import { APP, findAccount } from "../state.ts";
import type { Page, Visit } from "./pages.ts";

// The web flow of a GitHub App's user tokens. Nobody is signed in here, so the page has a button for each person.

const CODE_LIFE_MS = 600_000;
const TOKEN_LIFE_SECONDS = 28_800;

function checkRequest({ hub, url }: Visit): string {
  if (url.searchParams.get("client_id") !== APP.clientId) throw new Refusal(404, "Not Found");
  const redirectUri = url.searchParams.get("redirect_uri") ?? hub.oauth.callbackUrls[0] ?? "";
  if (hub.oauth.callbackUrls.includes(redirectUri)) return redirectUri;
  throw new Refusal(400, "The redirect_uri is not associated with this application.");
}

function ask(visit: Visit): Reply {
  checkRequest(visit);
  const buttons = visit.hub.people.map(
    ({ login }) => `<button name="login" value="${login}">Authorize as ${login}</button>`,
  );
  const raw = `<!doctype html><title>Authorize</title><form method="post">${buttons.join("")}<button>Cancel</button></form>`;
  return { status: 200, raw, headers: { "content-type": "text/html; charset=utf-8" } };
}

function authorize(visit: Visit): Reply {
  const { hub, url, form } = visit;
  const redirectUri = checkRequest(visit);
  const back = new URL(redirectUri);
  const [login, state] = [form.get("login"), url.searchParams.get("state")];
  if (login) {
    const code = randomBytes(10).toString("hex");
    const challenge = url.searchParams.get("code_challenge");
    const account = found(findAccount(hub, login));
    hub.oauth.codes.set(code, { account, redirectUri, challenge, expiresAt: Date.now() + CODE_LIFE_MS });
    back.searchParams.set("code", code);
  } else back.searchParams.set("error", "access_denied");
  if (state !== null) back.searchParams.set("state", state);
  return { status: 302, headers: { location: back.href } };
}

/** A refusal has the status 200 too. */
function giveToken({ hub, form }: Visit): Reply {
  const refuse = (error: string): Reply => ({ status: 200, body: { error } });
  if (form.get("client_id") !== APP.clientId || form.get("client_secret") !== hub.oauth.clientSecret) {
    return refuse("incorrect_client_credentials");
  }
  const code = form.get("code") ?? "";
  const grant = hub.oauth.codes.get(code);
  hub.oauth.codes.delete(code);
  const proof = createHash("sha256")
    .update(form.get("code_verifier") ?? "")
    .digest("base64url");
  if (!grant || grant.expiresAt < Date.now() || (grant.challenge ?? proof) !== proof)
    return refuse("bad_verification_code");
  if ((form.get("redirect_uri") ?? grant.redirectUri) !== grant.redirectUri) return refuse("redirect_uri_mismatch");

  const token = `ghu_${randomBytes(18).toString("hex")}`;
  hub.tokens.set(token, { account: grant.account, expiresAt: Date.now() + TOKEN_LIFE_SECONDS * 1000 });
  return {
    status: 200,
    body: { access_token: token, expires_in: TOKEN_LIFE_SECONDS, scope: "", token_type: "bearer" },
  };
}

export const OAUTH: Page[] = [
  { name: "GET /login/oauth/authorize", handle: ask },
  { name: "POST /login/oauth/authorize", handle: authorize },
  { name: "POST /login/oauth/access_token", handle: giveToken },
];
