import { z } from "zod";
import { oversizedSettings, parseSettings } from "../config/repository-settings.ts";
import { type SettingsFile, settingsPath } from "../config/settings.ts";
import type { Sha } from "../git/objects.ts";
import { oversizedPlan, parsePlanBytes } from "../plan/parse-plan.ts";
import type { PlanFile } from "../run/snapshot.ts";
import { decodeText } from "../text/decode.ts";
import type { Api } from "./connect.ts";
import { statusOf } from "./errors.ts";

const fileSchema = z.object({
  type: z.literal("file"),
  sha: z.string(),
  size: z.number(),
  encoding: z.string(),
  content: z.string(),
});

/** Above 1 MB, which is far over either file's limit, GitHub leaves the bytes out. */
type File = { blob: Sha; size: number; bytes: Buffer | null };

export function readSettings(api: Api, commit: Sha | null): Promise<SettingsFile> {
  return api.remember(`settings/${commit}`, async () => {
    const file = commit === null ? null : await readFile(api, commit, settingsPath);
    return file && !file.bytes ? oversizedSettings(file.size) : parseSettings(file?.bytes ?? null);
  });
}

export function readPlan(api: Api, commit: Sha, path: string): Promise<PlanFile | null> {
  return api.remember(`plan/${commit}/${path}`, async () => {
    const file = await readFile(api, commit, path);
    if (!file) return null;
    if (!file.bytes) return { blob: file.blob, text: null, ...oversizedPlan() };
    const decoded = decodeText(file.bytes);
    return { blob: file.blob, text: decoded.kind === "text" ? decoded.text : null, ...parsePlanBytes(file.bytes) };
  });
}

/** Null unless the path is a file. */
async function readFile(api: Api, commit: Sha, path: string): Promise<File | null> {
  const response = await api.octokit.rest.repos.getContent({ ...api.at, path, ref: commit }).catch((error: Error) => {
    // A replica that does not know the commit yet says nothing of the file, and "no file" would be remembered.
    if (statusOf(error) === 404 && !/no commit found/i.test(error.message)) return null;
    throw statusOf(error) === 404 ? new Error(`GitHub does not know ${commit} yet.`, { cause: error }) : error;
  });
  const file = fileSchema.safeParse(response?.data).data;
  if (!file) return null;
  const bytes = file.encoding === "base64" ? Buffer.from(file.content, "base64") : null;
  return { blob: file.sha, size: file.size, bytes };
}
