import { z } from "zod";
import { type Image, imageTypes } from "../run/image.ts";
import { imagesIn } from "../text/visible-text.ts";
import type { Api } from "./client.ts";

const MAX_IMAGES = 5;
/** In base64 that is 5 MB, the most that every provider takes. */
const MAX_IMAGE_BYTES = 3_750_000;
const TIMEOUT_MS = 20_000;

const guid = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/i;
const rendered = z.object({ body_html: z.string().nullish() });

/**
 * The app's token cannot fetch an upload by its address. GitHub's own HTML of the issue has a signed link for each,
 * which lasts five minutes and holds the same GUID.
 */
export async function readImages(
  { octokit, at }: Api,
  issue_number: number,
  urls: string[],
): Promise<Map<string, Image>> {
  const images = new Map<string, Image>();
  const uploads = [...new Set(urls)].filter((url) => guid.test(url)).slice(0, MAX_IMAGES);
  if (uploads.length === 0) return images;

  const request = { ...at, issue_number, headers: { accept: "application/vnd.github.full+json" } };
  const [issue, comments] = await Promise.all([
    octokit.rest.issues.get(request),
    octokit.paginate(octokit.rest.issues.listComments, { ...request, per_page: 100 }),
  ]);
  const apiUrl = octokit.request.endpoint.DEFAULTS.baseUrl;
  const links = [issue.data, ...comments]
    .flatMap((each) => rendered.parse(each).body_html?.match(/<img\b[^<>]*>/gi) ?? [])
    .flatMap(imagesIn)
    .map(({ url }) => url.replaceAll("&amp;", "&"))
    .filter((link) => isOnGitHub(link, apiUrl));
  for (const url of uploads) {
    const link = links.find((each) => guid.exec(each)?.[0] === guid.exec(url)?.[0]);
    const image = link && (await download(link).catch(() => null));
    if (image) images.set(url, image);
  }
  return images;
}

/** Not Camo, through which GitHub shows images from elsewhere. An Enterprise Server keeps uploads on its own host. */
export function isOnGitHub(link: string, apiUrl: string): boolean {
  if (!URL.canParse(link)) return false;
  const [{ origin }, own] = [new URL(link), new URL(apiUrl)];
  const uploads = /^https:\/\/(?:private-)?user-images\.githubusercontent\.com$/;
  return uploads.test(origin) || origin === own.origin || origin === `https://media.${own.host}`;
}

async function download(link: string): Promise<Image | null> {
  const response = await fetch(link, { redirect: "error", signal: AbortSignal.timeout(TIMEOUT_MS) });
  const type = imageTypes.find((each) => response.headers.get("content-type")?.startsWith(each));
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    bytes += chunk.length;
    if (!response.ok || !type || bytes > MAX_IMAGE_BYTES) return null;
    chunks.push(chunk);
  }
  return type && bytes > 0 ? { type, base64: Buffer.concat(chunks).toString("base64") } : null;
}
