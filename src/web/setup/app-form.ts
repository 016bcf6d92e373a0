import ipaddr from "ipaddr.js";
import { z } from "zod";
import { isHostedByGitHub, webOriginOf } from "../../github/addresses.ts";
import { NEW_CHANNEL } from "../smee.ts";
import { WEBHOOK_PATH } from "../webhook-route.ts";

/** The form as it was filled in. No field is secret, so all go back into the page. */
export type AppForm = ReturnType<typeof readAppForm>;

type FormFields = Partial<Record<string, string>>;

/** What people paste often has space around it. */
export function trimmedFields(posted: URLSearchParams): FormFields {
  return Object.fromEntries([...posted].map(([name, text]) => [name, text.trim()]));
}

export function readAppForm(fields: FormFields) {
  return {
    /** Empty for the user's own account. */
    organisation: fields.organisation?.replace(/^@/, "") ?? "",
    delivery: z.enum(["smee", "direct"]).catch("direct").parse(fields.delivery),
    channel: fields.channel ?? "",
    address: fields.address ?? "",
    isPublic: "public" in fields,
    replace: "replace" in fields,
  };
}

/** What the form holds at first. `origin` is where the browser found the page. */
export function suggestedForm(origin: string, apiUrl: string, channel: string | undefined, isPublic: boolean): AppForm {
  // The payloads of a company's own GitHub should not pass through a public relay unless someone chooses that.
  const isDirect = isPublicAddress(origin) || !isHostedByGitHub(apiUrl);
  return {
    organisation: "",
    delivery: isDirect && !channel ? "direct" : "smee",
    channel: channel ?? NEW_CHANNEL,
    address: isDirect ? origin : "",
    isPublic,
    replace: false,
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
export function rootOf(address: string): string {
  const url = new URL(address).href.replace(/\/+$/, "");
  return url.endsWith(WEBHOOK_PATH) ? url.slice(0, -WEBHOOK_PATH.length) : url;
}

function isPublicAddress(url: string): boolean {
  const host = new URL(url).hostname.replace(/^\[|\]$/g, "");
  if (ipaddr.isValid(host)) return ipaddr.process(host).range() === "unicast";
  return host.includes(".") && !/\.(localhost|local|internal)$/.test(host);
}

function isPlainUrl(text: string): boolean {
  if (!/^https?:\/\/[^?#]+$/i.test(text) || !URL.canParse(text)) return false;
  const { username, password } = new URL(text);
  return !username && !password;
}

/** The list of a user's or an organisation's Apps. */
export function appsPageOf(apiUrl: string, organisation: string): string {
  return `${webOriginOf(apiUrl)}${organisation && `/organizations/${organisation}`}/settings/apps`;
}
