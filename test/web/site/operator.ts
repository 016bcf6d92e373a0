import { readPrivateKey } from "../../../src/config/github-settings.ts";
import { Sessions } from "../../../src/web/sessions.ts";

/** What `planfirst link` would print. */
export const operatorLink = ({ url, settings }) => new Sessions(readPrivateKey(settings, null).pem).operatorLink(url);

/** Gives a `fetch` that is signed in as the operator. */
export async function asOperator(world) {
  const response = await fetch(await operatorLink(world), { redirect: "manual" });
  const cookie = response.headers.get("set-cookie").split(";")[0];
  return (url: string, headers = {}) => fetch(url, { headers: { cookie, ...headers } });
}
