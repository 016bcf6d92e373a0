export const DONE = 0;
export const BLOCKED = 1;
export const WRONG_CALL = 2;

/** Ends a command early. The message gives the cause and the next move. */
export class Stop extends Error {
  override readonly name = "Stop";
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}
