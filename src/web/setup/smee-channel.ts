export const NEW_CHANNEL = "https://smee.io/new";

const ANSWER_WITHIN_MS = 15_000;

/** The channel at `url`; or, if that ends in `/new`, the fresh one to which the smee server redirects. */
export async function openChannel(url: string): Promise<{ url: string } | { problem: string }> {
  const { href, host, pathname } = new URL(url);
  if (pathname === "/") return openChannel(`${href}new`);
  if (!/\/new\/?$/.test(pathname)) return { url: href };
  const signal = AbortSignal.timeout(ANSWER_WITHIN_MS);
  const response = await fetch(href, { method: "HEAD", redirect: "manual", signal }).catch(() => null);
  const location = response?.headers.get("location");
  if (location && URL.canParse(location, href)) return { url: new URL(location, href).href };
  const cause = response ? `answered ${response.status} and opened no channel` : "cannot be reached";
  return { problem: `${host} ${cause}. Try again, or give this server's own address.` };
}
