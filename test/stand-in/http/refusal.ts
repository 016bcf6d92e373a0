import type { z } from "zod";

type Detail = string | { resource: string; code: string; field?: string; message?: string; value?: string };

/** One of GitHub's error replies. Throwing it ends the request. */
export class Refusal extends Error {
  readonly status: number;
  readonly errors: Detail[] | undefined;

  constructor(status: number, message: string, errors?: Detail[]) {
    super(message);
    this.status = status;
    this.errors = errors;
  }

  get body(): object {
    const { message, errors, status } = this;
    return { message, errors, documentation_url: "https://docs.github.com/rest", status: String(status) };
  }
}

export function found<T>(value: T | undefined, message = "Not Found"): T {
  if (value === undefined) throw new Refusal(404, message);
  return value;
}

export function invalid(resource: string, message: string, field?: string): Refusal {
  return new Refusal(422, "Validation Failed", [{ resource, code: "custom", field, message }]);
}

/** The review routes list their errors as plain strings. */
export function unprocessable(message: string): Refusal {
  return new Refusal(422, "Unprocessable Entity", [message]);
}

export function parse<T>(schema: z.ZodType<T>, input: unknown): T {
  const result = schema.safeParse(input ?? {});
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) => `For '${path.join("/")}': ${message}.`);
  throw new Refusal(422, `Invalid request.\n\n${problems.join("\n")}`);
}
