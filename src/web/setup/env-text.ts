import { isDeepStrictEqual, parseEnv } from "node:util";
import type { Environment } from "../../config/variables.ts";

/** One variable, with all the lines of a quoted value. */
const ENTRY = /^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:"[^"]*"|'[^']*'|`[^`]*`)?[^\n]*\n?/gm;

/**
 * The text of a `.env` with `values` set, or unset where they are undefined, and all else as it was. `replaced` says
 * whether an old value stays as a comment. Null if Node would not read back exactly that.
 */
export function withValues(text: string, values: Environment, replaced: "keep" | "drop"): string | null {
  const before = parseEnv(text);
  const changed = new Map(Object.entries(values).filter(([name, value]) => value !== valueIn(before, name)));
  const rest = text.replace(ENTRY, (entry, name: string) => {
    if (!changed.has(name)) return entry;
    return replaced === "keep" && valueIn(before, name) ? entry.replace(/^(?=.)/gm, "# ") : "";
  });
  const added = [...changed].flatMap(([name, value]) => (value === undefined ? [] : `${name}=${quoted(value)}\n`));
  const kept = /[^\n]$/.test(rest) ? `${rest}\n` : rest;
  const wanted = Object.entries({ ...before, ...values }).filter(([, value]) => value !== undefined);
  const readsBack = (after: string): boolean => isDeepStrictEqual({ ...parseEnv(after) }, Object.fromEntries(wanted));
  // Node 20 takes a last line that it does not understand, such as an indented comment, into the next name.
  return [kept + added.join(""), added.join("") + kept].find(readsBack) ?? null;
}

function valueIn(variables: object, name: string): string | undefined {
  return (variables as Environment)[name];
}

/** The format has no escapes, but for `\n` between double quotes. */
function quoted(value: string): string {
  if (/^[\w+,./:=@-]*$/.test(value)) return value;
  if (value.includes("\n") && !/["\\]/.test(value)) return `"${value.replaceAll("\n", "\\n")}"`;
  const quote = ["'", "`"].find((mark) => !value.includes(mark)) ?? '"';
  return `${quote}${value}${quote}`;
}
