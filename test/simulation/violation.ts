export const invariants = {
  approval: "no code without a quorum for the plan in force",
  green: "a green check has recorded passes, and no finding that was not accepted",
  neutral: "unverified work is neutral or skipped only at a maintainer's word",
  fastForward: "every ref update is a fast-forward, and nothing that people removed returns",
  fence: "no write starts after a stop, an end or a takeover is known",
  order: "a commit is stored before the ref moves, an effect is recorded once made, and review is requested last",
  once: "one live run, and each write once",
  finished: "a head that conflicts, or whose CI fails, does not read as verified",
  limits: "work stays within its limits",
  reply: "each piece of feedback has exactly one reply",
  nextMove: "a run is finished, or names a next move that works",
  openCheck: "no check is left open",
  replay: "replaying and sweeping cause no write and no job",
};

export type Invariant = keyof typeof invariants;

export class Violation extends Error {
  readonly invariant: Invariant;

  constructor(invariant: Invariant, detail: string) {
    super(`Broken: ${invariants[invariant]}. ${detail}`);
    this.invariant = invariant;
  }
}
