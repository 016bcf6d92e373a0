/** The database is away, or its disk is full. The same call may work later. */
export class StoreUnavailable extends Error {
  override readonly name = "StoreUnavailable";
}

/** A pass or a job has failed its fence check: another took over, or the job is wanted no longer. */
export class FencedOff extends Error {
  override readonly name = "FencedOff";
}

/** A stored value is damaged, or a newer version wrote it. The row is kept, and only its own issue is held up. */
export class UnreadableRow extends Error {
  override readonly name = "UnreadableRow";
}

export type OnUnreadable = (error: UnreadableRow) => void;

/** For a caller that goes through many issues: reads each item, and leaves out those with an unreadable row. */
export async function readEach<Item, T>(
  items: Item[],
  read: (item: Item) => T | Promise<T>,
  onUnreadable?: OnUnreadable,
): Promise<T[]> {
  const values: T[] = [];
  for (const item of items) {
    try {
      values.push(await read(item));
    } catch (error) {
      if (!(error instanceof UnreadableRow)) throw error;
      onUnreadable?.(error);
    }
  }
  return values;
}
