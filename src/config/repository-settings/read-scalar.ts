import type { Scalar } from "yaml";
import { z } from "zod";
import { dropInvisible } from "../../text/printable.ts";

/** `cause` follows the name of the setting. */
export type Reading = { kind: "value"; value: unknown } | { kind: "problem"; cause: string };

const booleans = new Map([
  ...["true", "yes", "on"].map((word) => [word, true] as const),
  ...["false", "no", "off"].map((word) => [word, false] as const),
]);
const wholeNumber = /^\+?(?:\d+|\d{1,3}(?:[,_ ]\d{3})+)(?:\.0{1,2})?$/;

/** YAML's own guess at a type is never used: the setting says what is wanted, and the text is read as that. */
export function readScalar(written: string, schema: z.ZodType): Reading {
  if (schema instanceof z.ZodBoolean) {
    const value = booleans.get(written.toLowerCase());
    if (value === undefined) return { kind: "problem", cause: `must be \`true\` or \`false\`, not ${shown(written)}.` };
    return { kind: "value", value };
  }
  const isNumber = schema instanceof z.ZodNumber && wholeNumber.test(written);
  const result = schema.safeParse(isNumber ? Number(written.replace(/[,_ ]/g, "")) : written);
  if (result.success) return { kind: "value", value: result.data };
  return { kind: "problem", cause: `${result.error.issues[0]?.message} Found ${shown(written)}.` };
}

/** How YAML's reading of a text differs from what its author most likely meant, if it does. */
export function misreading(scalar: Scalar<string>, fileText: string, mayWrap: boolean): string | null {
  const [start = 0, end = 0] = scalar.range ?? [];
  const written = scalar.value;
  if (!mayWrap && dropInvisible(written) !== written) return "holds an invisible character. Type the value again.";
  if (scalar.type !== "PLAIN") return null;
  const comment = /^[ \t]*#(.?)/.exec(fileText.slice(end, end + 200));
  if (comment && (/[^\s#]/.test(comment[1] ?? "") || (!mayWrap && hasOpenQuote(written)))) {
    return "is cut short by ` #`, which starts a comment. Put quotes around the value, or a space after a comment's `#`.";
  }
  if (mayWrap) return null;
  if (/^[“”‘’„].*[“”‘’]$/.test(written)) {
    return "is in typographic quotes, which YAML keeps as text. Use straight ones.";
  }
  if (fileText.slice(start, end).includes("\n")) {
    return "goes on over several lines, which YAML joins into one. Start each item with `- ` at the same indentation, or use `>` to join lines.";
  }
  return null;
}

function hasOpenQuote(text: string): boolean {
  return /["']/.test(text.replace(/\\.|"(?:\\.|[^"\\])*"|'[^']*'/g, ""));
}

/** Outside text as a short code span. */
export function shown(text: string): string {
  const line = text.replaceAll("`", "'").replace(/\s+/g, " ");
  return `\`${line.length > 60 ? `${line.slice(0, 60)}…` : line || " "}\``;
}
