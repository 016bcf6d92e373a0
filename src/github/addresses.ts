/** Where the pages of the GitHub with this API are. */
export function webOriginOf(apiUrl: string): string {
  const url = new URL(apiUrl);
  if (isHostedByGitHub(apiUrl)) url.hostname = url.hostname.replace(/^api\./, "");
  return url.origin;
}

/** False for GitHub Enterprise Server, which may well reach a private network. */
export function isHostedByGitHub(apiUrl: string): boolean {
  return /^api\.(github\.com|[^.]+\.ghe\.com)$/.test(new URL(apiUrl).hostname);
}
