import type { Sha } from "../git/objects.ts";
import { checkUpdates } from "../render/checks.ts";
import type { View, ViewUpdate } from "../run/effect.ts";
import { waitForOwnWrites } from "../run/known.ts";
import type { Facts } from "../run/situation.ts";
import { readingOfChecks } from "../run/subjects.ts";
import type { Pass } from "../store/pass.ts";
import type { Forge, Ports } from "./ports.ts";
import type { Writer } from "./writer.ts";

/** `canWait`: the view is written only while that holds up no other write. */
type Parts = Pick<Ports, "clock" | "lagMs"> & { pass: Pass; forge: Forge; writer: Writer; canWait: boolean };

const WAIT_FOR_ROOM_MS = 8_000;

/**
 * Writes what differs from the view, and stops as soon as there is news: the next pass has a newer view. If the list of
 * checks lags, or there is no room, it gives the time after which to try again.
 */
export async function showView(parts: Parts, facts: Facts, view: View): Promise<number | null> {
  const { pass, forge, writer, clock, lagMs } = parts;
  const mustWait = async (): Promise<boolean> => parts.canWait && !(await forge.hasRoom());
  if (await mustWait()) return WAIT_FOR_ROOM_MS;
  const head = view.checks.length > 0 ? facts.snapshot.branch?.head : undefined;
  const openHeads = await pass.openHeads();
  const oldHeads = openHeads.filter((commit) => commit !== head);
  if (head && !openHeads.includes(head)) await pass.addOpenHead(head);

  const moment = { now: clock.now(), lagMs };
  const read = async (commit: Sha): Promise<{ waitMs: number | null; updates: ViewUpdate[] }> => {
    const shown = await forge.listChecks(commit);
    const waitMs = waitForOwnWrites(writer.known, readingOfChecks(commit, shown), moment);
    return { waitMs, updates: checkUpdates(facts, commit, commit === head ? view.checks : [], shown) };
  };
  const lists = await Promise.all([...oldHeads, ...(head ? [head] : [])].map(read));
  const waits = lists.flatMap(({ waitMs }) => waitMs ?? []);
  if (waits.length > 0) return Math.max(...waits);

  try {
    for (const update of [...view.texts, ...lists.flatMap(({ updates }) => updates)]) {
      if (await pass.isOutdated()) return null;
      if (await mustWait()) return WAIT_FOR_ROOM_MS;
      await writer.show(update);
    }
    const areClosed = oldHeads.length > 0 && !writer.hasRefusedChecks && !(await pass.isOutdated());
    if (areClosed) await pass.removeOpenHeads(oldHeads);
    return null;
  } catch (error) {
    // A pass that took over may have closed this head's checks just before a write of this pass opened one again.
    if (head) await pass.addOpenHead(head);
    throw error;
  }
}
