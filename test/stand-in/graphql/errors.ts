/** An error of the kind that GitHub reports with a `type`, beside the data that it could resolve. */
export class TypedError extends Error {
  readonly type: string;

  constructor(type: string, message: string) {
    super(message);
    this.type = type;
  }
}

export const globalId = (id: string): string => `a node with the global id of '${id}'`;

export function resolved<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new TypedError("NOT_FOUND", `Could not resolve to ${what}.`);
  return value;
}
