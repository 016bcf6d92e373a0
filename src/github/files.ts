import { z } from "zod";
import { parseSettings } from "../config/repository-settings.ts";
import type { Sha } from "../core/git.ts";
import { type SettingsFile, settingsPath } from "../core/settings.ts";
import type { PlanFile } from "../core/snapshot.ts";
import { decodeText } from "../plan/decode.ts";
import { parsePlanBytes } from "../plan/parse-plan.ts";
import type { Api } from "./connect.ts";
import { orNotFound } from "./errors.ts";

const fileSchema = z.object({ type: z.literal("file"), sha: z.string(), encoding: z.string(), content: z.string() });

export function readSettings(api: Api, commit: Sha | null): Promise<SettingsFile> {
  return api.remember(`settings/${commit}`, async () =>
    parseSettings((commit && (await readFile(api, commit, settingsPath))?.bytes) || null),
  );
}

export function readPlan(api: Api, commit: Sha, path: string): Promise<PlanFile | null> {
  return api.remember(`plan/${commit}/${path}`, async () => {
    const file = await readFile(api, commit, path);
    if (!file) return null;
    const decoded = decodeText(file.bytes);
    return { blob: file.blob, text: decoded.kind === "text" ? decoded.text : null, ...parsePlanBytes(file.bytes) };
  });
}

/** Null unless the path is a file. */
async function readFile(api: Api, commit: Sha, path: string): Promise<{ blob: Sha; bytes: Buffer } | null> {
  const response = await orNotFound(api.octokit.rest.repos.getContent({ ...api.at, path, ref: commit }));
  const file = fileSchema.safeParse(response?.data).data;
  if (!file) return null;
  // Above 1 MB, GitHub leaves the content out of this reply.
  const { content } =
    file.encoding === "base64" ? file : (await api.octokit.rest.git.getBlob({ ...api.at, file_sha: file.sha })).data;
  return { blob: file.sha, bytes: Buffer.from(content, "base64") };
}
