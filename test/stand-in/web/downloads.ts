import { randomBytes, randomUUID } from "node:crypto";
import { found, Refusal } from "../http/refusal.ts";
import type { Reply } from "../http/route.ts";
import type { Account, Download, Hub } from "../state.ts";
import type { Page, Visit } from "./pages.ts";

const LOG_LINK_LIFE_MS = 60_000;
const IMAGE_LINK_LIFE_MS = 300_000;
const ASSETS = "/user-attachments/assets/";

/** `start` is the path and the query, up to the signature. */
function sign(hub: Hub, start: string, download: Download, lifeMs: number): string {
  const url = hub.origin + start + randomBytes(24).toString("base64url");
  hub.signedLinks.set(url, { ...download, expiresAt: Date.now() + lifeMs });
  return url;
}

export function signedLogLink(hub: Hub, log: string): string {
  const start = `/actions-results/${randomUUID()}/job-logs.txt?sig=`;
  return sign(hub, start, { content: log, contentType: "text/plain" }, LOG_LINK_LIFE_MS);
}

export function uploadImage(hub: Hub, uploader: Account, content: Buffer, contentType: string): string {
  const guid = randomUUID();
  hub.images.set(guid, { id: hub.nextId(), uploader, content, contentType });
  return hub.origin + ASSETS + guid;
}

/** Nothing if `url` is not that of an uploaded image. */
export function signedImageLink(hub: Hub, url: string): string | undefined {
  const guid = url.replace(hub.origin + ASSETS, "");
  const image = hub.images.get(guid);
  if (!image) return undefined;
  const extension = image.contentType.replace(/^.*\/|\+.*$/g, "");
  const header = Buffer.from('{"alg":"HS256","typ":"JWT"}').toString("base64url");
  const claims = Buffer.from(JSON.stringify({ exp: Math.floor((Date.now() + IMAGE_LINK_LIFE_MS) / 1000) })).toString(
    "base64url",
  );
  return sign(
    hub,
    `/${image.uploader.id}/${image.id}-${guid}.${extension}?jwt=${header}.${claims}.`,
    image,
    IMAGE_LINK_LIFE_MS,
  );
}

function download({ hub, url }: Visit): Reply {
  const link = hub.signedLinks.get(url.href);
  const { content, contentType } = found(link && link.expiresAt > Date.now() ? link : undefined);
  return { status: 200, raw: content, headers: { "content-type": contentType } };
}

function redirectToImage({ hub, caller, url }: Visit): Reply {
  const isAdmitted = caller.kind === "person" || (caller.kind === "anonymous" && !hub.switches.isPrivate);
  if (!isAdmitted) throw new Refusal(404, "Not Found");
  return { status: 302, headers: { location: found(signedImageLink(hub, url.href)) } };
}

/** GitHub serves the signed links from other hosts. */
export const DOWNLOADS: Page[] = [
  { name: `GET ${ASSETS}{guid}`, pattern: new RegExp(`^GET ${ASSETS}`), handle: redirectToImage },
  { name: "GET /{user_id}/{image}", pattern: /^GET \/\d+\/\d+-[^/]+$/, handle: download },
  { name: "GET /actions-results/{guid}/job-logs.txt", pattern: /^GET \/actions-results\//, handle: download },
];
