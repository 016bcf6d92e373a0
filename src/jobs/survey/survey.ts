import type { Files } from "../../git/files.ts";
import { isGlob, matcherFor } from "../../plan/planned-files.ts";
import type { SurveyJob } from "../../run/job.ts";
import type { Surveyed } from "../../run/result.ts";
import { sandboxFor } from "../checkout.ts";
import type { JobContext } from "../context.ts";
import { codeOwnersPaths, ownersOf } from "./code-owners.ts";

/** Who owns the planned files, and which of them the app cannot change. It reads git objects, and needs no sandbox. */
export async function survey(job: SurveyJob, context: JobContext): Promise<Surveyed> {
  const { clone, settings } = context;
  await clone.fetch(job.commit);
  const files = clone.files(job.commit);
  const existing = await files.list("");
  const paths = [
    ...new Set(job.files.flatMap((file) => (isGlob(file.path) ? existing.filter(matcherFor(file)) : file.path))),
  ];

  const usesLfs = (await clone.unsupported(job.commit, existing)).length > 0;
  return {
    kind: "surveyed",
    owners: ownersOf(await firstOf(files, codeOwnersPaths), paths),
    unsupported: await clone.unsupported(job.commit, paths),
    lacks: [
      ...(existing.includes(".gitmodules") ? (["submodule"] as const) : []),
      ...(usesLfs ? (["lfs"] as const) : []),
    ],
    ignoresImage: settings.image !== null && !sandboxFor(context)?.usesImage,
  };
}

async function firstOf(files: Files, paths: readonly string[]): Promise<string> {
  for (const path of paths) {
    const content = await files.read(path);
    if (content.kind === "text") return content.text;
  }
  return "";
}
