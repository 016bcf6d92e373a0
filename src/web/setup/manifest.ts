import type { AppManifest } from "../../config/github-settings.ts";

const NAME_LIMIT = 34;

export type Manifest = AppManifest & {
  url: string;
  public: boolean;
  hook_attributes: { url: string };
  redirect_url: string;
};

type Particulars = { suffix: string; home: string; isPublic: boolean; webhookUrl: string; redirectUrl: string };

/** An App's name is unique on all of GitHub, hence the suffix. */
export function buildManifest(template: AppManifest, particulars: Particulars): Manifest {
  const { suffix, home, isPublic, webhookUrl, redirectUrl } = particulars;
  return {
    url: home,
    ...template,
    name: `${template.name}-${suffix}`.slice(0, NAME_LIMIT),
    public: isPublic,
    hook_attributes: { url: webhookUrl },
    redirect_url: redirectUrl,
  };
}

/** Where the pages of the GitHub with this API are. */
export function webOriginOf(apiUrl: string): string {
  const url = new URL(apiUrl);
  if (isHostedByGitHub(apiUrl)) url.hostname = url.hostname.replace(/^api\./, "");
  return url.origin;
}

/** GitHub Enterprise Server, which is not, may well reach a private network. */
export function isHostedByGitHub(apiUrl: string): boolean {
  return /^api\.(github\.com|[^.]+\.ghe\.com)$/.test(new URL(apiUrl).hostname);
}

/** The list of a user's or an organisation's Apps. */
export function appsPageOf(apiUrl: string, organisation: string): string {
  return `${webOriginOf(apiUrl)}${organisation && `/organizations/${organisation}`}/settings/apps`;
}
