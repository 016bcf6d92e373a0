import type { Sha } from "../git/objects.ts";
import type { Patch } from "../run/result.ts";
import type { Session } from "./session.ts";
import { BLOCKED, Stop } from "./stop.ts";

// Jobs read commits and write patches, while the user's plan is a file. These go between the two, in the private clone.

/** The head, with this text as the plan file. */
export async function commitWithPlan({ clone, repository }: Session, path: string, text: string): Promise<Sha> {
  const applied = await clone.apply(await clone.patchFile(repository.head, path, text), repository.head);
  if (applied.kind === "applied") return applied.commit;
  throw new Stop(BLOCKED, `The plan cannot be kept as ${path}. Move it to another folder.`);
}

/** The plan's text with the patch on top of `onto`. Null if the two collide. */
export async function patchedPlan(session: Session, patch: Patch, path: string, onto: Sha): Promise<string | null> {
  const { clone, patches } = session;
  const bytes = patches.get(patch.id);
  const applied = bytes && (await clone.apply(bytes, onto));
  const file = applied?.kind === "applied" ? await clone.files(applied.commit).read(path) : null;
  return file?.kind === "text" ? file.text : null;
}
