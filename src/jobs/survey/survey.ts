import picomatch from "picomatch";
import { codeOwnersPaths, ownersOf } from "../../core/code-owners.ts";
import type { Files } from "../../core/files.ts";
import type { SurveyJob } from "../../core/job.ts";
import type { Surveyed } from "../../core/result.ts";
import { isGlob, matcherFor } from "../../plan/planned-files.ts";
import type { JobContext } from "../context.ts";

/** Who owns the planned files, and which of them the app cannot change. It reads git objects, and needs no sandbox. */
export async function survey(job: SurveyJob, { clone }: JobContext): Promise<Surveyed> {
  await clone.fetch(job.commit);
  const files = clone.files(job.commit);
  const existing = await files.list("");
  const paths = [
    ...new Set(job.files.flatMap((file) => (isGlob(file.path) ? existing.filter(matcherFor(file)) : file.path))),
  ];

  const submodules = matches(await firstOf(files, [".gitmodules"]), /^\s*path\s*=\s*(.+?)\s*$/gm);
  const lfsPatterns = matches(await firstOf(files, [".gitattributes"]), /^\s*([^#\s]\S*)\s.*\bfilter=lfs\b/gm);
  const inSubmodule = (path: string): boolean => submodules.some((root) => `${path}/`.startsWith(`${root}/`));
  const inLfs = picomatch(
    lfsPatterns.map((pattern) => (pattern.includes("/") ? pattern.replace(/^\//, "") : `**/${pattern}`)),
    { dot: true },
  );

  return {
    kind: "surveyed",
    owners: ownersOf(await firstOf(files, codeOwnersPaths), paths),
    unsupported: paths.flatMap((path): Surveyed["unsupported"] => {
      if (inSubmodule(path)) return [{ path, reason: "submodule" }];
      return inLfs(path) ? [{ path, reason: "lfs" }] : [];
    }),
    lacks: [
      ...(submodules.length > 0 ? (["submodule"] as const) : []),
      ...(lfsPatterns.length > 0 ? (["lfs"] as const) : []),
    ],
  };
}

async function firstOf(files: Files, paths: readonly string[]): Promise<string> {
  for (const path of paths) {
    const content = await files.read(path);
    if (content.kind === "text") return content.text;
  }
  return "";
}

function matches(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].flatMap(([, captured]) => captured ?? []);
}
