import type { Secrets } from "../text/secrets.ts";

/** The fields that people read. Never a blob's `content`, a path or a ref: what lands must be what was verified. */
const proseFields = new Set(["body", "title", "summary", "text", "message", "description"]);
const nestingFields = new Set(["output", "annotations", "comments"]);

/** Those of a request's parameters that hold prose, with secrets hidden. */
export function redactedProse(parameters: object, secrets: Secrets): Record<string, unknown> {
  const within = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(within);
    return typeof value === "object" && value !== null ? { ...value, ...redactedProse(value, secrets) } : value;
  };
  return Object.fromEntries(
    Object.entries(parameters).flatMap(([field, value]) => {
      if (proseFields.has(field) && typeof value === "string") return [[field, secrets.redact(value)]];
      return nestingFields.has(field) ? [[field, within(value)]] : [];
    }),
  );
}
