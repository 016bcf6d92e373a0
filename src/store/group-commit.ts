import { setImmediate as endOfTurn } from "node:timers/promises";

/** Keeps a group's statements well within the number of parameters that both databases take. */
const MAX_GROUP = 500;

/**
 * Lets the callers of one turn of the event loop share a commit, and so one wait for the disk. Each is answered only
 * once that commit is made. `commit` gives an answer for each item, in their order.
 */
export function groupCommit<Item>(commit: (items: Item[]) => Promise<boolean[]>): (item: Item) => Promise<boolean> {
  let open: { items: Item[]; answers: Promise<boolean[]> } | null = null;

  function openGroup(): NonNullable<typeof open> {
    const items: Item[] = [];
    const answers = endOfTurn().then(() => {
      if (open?.items === items) open = null;
      return commit(items);
    });
    return { items, answers };
  }

  return async (item) => {
    if (!open || open.items.length === MAX_GROUP) open = openGroup();
    const index = open.items.push(item) - 1;
    return (await open.answers)[index] === true;
  };
}
