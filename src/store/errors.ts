/** The database is away, or its disk is full. The same call may work later. */
export class StoreUnavailable extends Error {
  override readonly name = "StoreUnavailable";
}

/** A pass or a job has failed its fence check: another took over, or the job is wanted no longer. */
export class FencedOff extends Error {
  override readonly name = "FencedOff";
}
