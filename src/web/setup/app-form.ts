import ipaddr from "ipaddr.js";
import { isHostedByGitHub } from "./manifest.ts";

const WEBHOOK_PATH = "/api/github/webhooks";

/** The form as it was filled in. No field is secret, so all go back into the page. */
export type AppForm = {
  /** Empty for the user's own account. */
  organisation: string;
  delivery: "smee" | "direct";
  channel: string;
  address: string;
  isPublic: boolean;
  replace: boolean;
};

export function readAppForm(fields: URLSearchParams): AppForm {
  const text = (name: string): string => fields.get(name)?.trim() ?? "";
  return {
    organisation: text("organisation").replace(/^@/, ""),
    delivery: text("delivery") === "smee" ? "smee" : "direct",
    channel: text("channel"),
    address: text("address"),
    isPublic: fields.has("public"),
    replace: fields.has("replace"),
  };
}

export function problemOf({ organisation, delivery, channel, address }: AppForm, apiUrl: string): string | null {
  if (!/^[\w-]{0,39}$/.test(organisation)) {
    return "Give the organisation as it is written in its URL on GitHub, such as example-org.";
  }
  const url = delivery === "smee" ? channel : address;
  if (!isPlainUrl(url)) {
    return delivery === "smee"
      ? "The smee channel must be a URL, such as https://smee.io/new."
      : "The server's address must be a URL, such as https://planfirst.example.com, without a password or a query.";
  }
  if (isHostedByGitHub(apiUrl) && !isPublicAddress(url)) {
    return `GitHub cannot reach ${new URL(url).hostname}. Give a public address, or use a channel on smee.io.`;
  }
  return null;
}

/** `address` may be the server's root, a path under which a proxy serves it, or the whole webhook URL. */
export function webhookUrlAt(address: string): string {
  const root = new URL(address).href.replace(/\/+$/, "");
  return root.endsWith(WEBHOOK_PATH) ? root : root + WEBHOOK_PATH;
}

export function isPublicAddress(url: string): boolean {
  const host = new URL(url).hostname.replace(/^\[|\]$/g, "");
  if (ipaddr.isValid(host)) return ipaddr.process(host).range() === "unicast";
  return host.includes(".") && !/\.(localhost|local|internal)$/.test(host);
}

function isPlainUrl(text: string): boolean {
  if (!/^https?:\/\/[^?#]+$/i.test(text) || !URL.canParse(text)) return false;
  const { username, password } = new URL(text);
  return !username && !password;
}
