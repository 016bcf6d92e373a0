import { z } from "zod";

// Messages continue after the variable's name, and never quote its value: a secret may be in the wrong place.

export type Environment = Record<string, string | undefined>;

export const required = (fix: string): z.ZodString => z.string({ error: `is not set. ${fix}` });

export const whole = (what: string, max = Number.MAX_SAFE_INTEGER): z.ZodType<number, string> =>
  z
    .string()
    .refine((text) => /^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= max, `must be ${what}.`)
    .transform(Number);

export const amount = (what: string): z.ZodType<number, string> =>
  z
    .string()
    .refine((text) => /^\d{1,9}(\.\d+)?$/.test(text) && Number(text) > 0, `must be ${what}.`)
    .transform(Number);

export const url = (example: string): z.ZodURL =>
  z.url({ protocol: /^https?$/, error: `must be a URL, such as ${example}.` });

export const oneOf = <const T extends string>(...values: [T, ...T[]]): z.ZodType<T> =>
  z.enum(values, { error: `must be one of ${values.join(", ")}.` });

export const list = (item: RegExp, what: string): z.ZodType<string[], string> =>
  z
    .string()
    .transform((text) => text.split(/[\s,]+/).filter(Boolean))
    .refine(
      (items) => items.length > 0 && items.every((each) => item.test(each)),
      `must be a comma-separated list of ${what}.`,
    );

/** The settings, or everything that is wrong with them, each with what to do. */
export type Read<Settings> = { kind: "valid"; settings: Settings } | { kind: "invalid"; problems: string[] };

/** An empty variable counts as unset. */
export function givenIn(environment: Environment): Environment {
  return Object.fromEntries(Object.entries(environment).filter(([, value]) => value?.trim()));
}

export function readVariables<Variables>(schema: z.ZodType<Variables>, environment: Environment): Read<Variables> {
  const parsed = schema.safeParse(givenIn(environment));
  if (parsed.success) return { kind: "valid", settings: parsed.data };
  return { kind: "invalid", problems: parsed.error.issues.map(({ path, message }) => `${path.join(".")} ${message}`) };
}

export function problemsOf(...reads: Read<unknown>[]): string[] {
  return reads.flatMap((read) => (read.kind === "invalid" ? read.problems : []));
}
