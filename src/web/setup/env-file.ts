import { existsSync, readFileSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parse } from "dotenv";
import writeFileAtomic from "write-file-atomic";
import { type Environment, givenIn } from "../../config/variables.ts";
import { bytesToText } from "../../text/decode.ts";
import { parseJsonAs } from "../../text/json.ts";
import { type SetupNotes, setupNotesSchema } from "./notes.ts";

/** Marks an interrupted first setup, which the next start resumes. Without it, incomplete settings stop the start. */
const UNFINISHED =
  "# planfirst's setup is not finished. The next start goes on with it, unless you delete this line.\n";

/** The mark of release 0.1.0, which served in spite of it once there was a key. */
const UNFINISHED_BEFORE = "# planfirst's setup is not finished. The next start goes on with it.\n";

/** Holds, as JSON, what setup must remember over a restart and no variable says. */
const NOTES = "# Notes of planfirst's setup: ";

const OWN_LINES = /^# (?:planfirst's setup is not finished\.|Notes of planfirst's setup: ).*\n?/gm;

/**
 * A `.env`, whose values the process's own variables override. It is read anew each time, so that an edit by hand counts
 * at once, and synchronously, so that no two changes can overlap. A write returns its problem, or null.
 */
export class EnvFile {
  readonly path: string;
  readonly #outer: Environment;

  constructor(path: string, outer: Environment) {
    this.path = resolve(path);
    this.#outer = givenIn(outer);
  }

  /** What a start would see now. */
  variables(): Environment {
    return { ...givenIn(parse(this.#text())), ...this.#outer };
  }

  /** Whether a plain start should set up, rather than serve or stop at what is missing. */
  needsSetup(): boolean {
    const [text, variables] = [this.#text().replaceAll("\r\n", "\n"), this.variables()];
    const lacksKey = text.includes(UNFINISHED_BEFORE) && !variables.OPENAI_API_KEY;
    return !hasCredentials(variables) || text.includes(UNFINISHED) || lacksKey;
  }

  isOverridden(name: string): boolean {
    return name in this.#outer;
  }

  notes(): SetupNotes {
    const line = this.#text()
      .split("\n")
      .find((each) => each.startsWith(NOTES));
    return parseJsonAs(setupNotesSchema, line?.slice(NOTES.length) ?? "") ?? {};
  }

  /** Finds out whether `values` could be saved, by writing the file as it is. */
  checkWritable(values: Environment): string | null {
    const existed = existsSync(this.path);
    const edit = this.#edit(values, "keep");
    const problem = "problem" in edit ? edit.problem : this.#write(this.#text());
    if (!existed && !problem) rmSync(this.path);
    return problem;
  }

  /** A server that was set up before goes on serving, even if this change of its settings is abandoned. */
  save(values: Environment, replaced: "keep" | "drop", notes: SetupNotes = {}): string | null {
    const edit = this.#edit(values, replaced);
    if ("problem" in edit) return edit.problem;
    const own = `${this.needsSetup() ? UNFINISHED : ""}${NOTES}${JSON.stringify({ ...this.notes(), ...notes })}\n`;
    return this.#write(edit.text.replace(OWN_LINES, "") + own);
  }

  finish(): string | null {
    const finished = this.#text().replace(OWN_LINES, "");
    return finished === this.#text() ? null : this.#write(finished);
  }

  #text(): string {
    return existsSync(this.path) ? readText(this.path) : "";
  }

  #edit(values: Environment, replaced: "keep" | "drop"): { text: string } | { problem: string } {
    const overridden = Object.keys(values).filter((name) => name in this.#outer && this.#outer[name] !== values[name]);
    if (overridden.length > 0) {
      const names = overridden.join(", ");
      return { problem: `The environment sets ${names}, and wins over .env. Unset ${names}, and start again.` };
    }
    const text = withValues(this.#text(), values, replaced);
    if (text !== null) return { text };
    return { problem: `${this.path} cannot hold these values. Look for a stray quotation mark, there or in a value.` };
  }

  /** The new file has its mode before it has any content. */
  #write(text: string): string | null {
    try {
      writeFileAtomic.sync(this.path, text, { mode: 0o600 });
      return null;
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      return `${this.path} cannot be written (${code}). Setup needs to create and replace files in that directory.`;
    }
  }
}

/** One variable, with all the lines of a quoted value. */
const ENTRY = /^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:"[^"]*"|'[^']*'|`[^`]*`)?[^\n]*\n?/gm;

/**
 * The text of a `.env` with `values` set, or unset where they are undefined, and all else as it was. `replaced` says
 * whether an old value stays as a comment. Null if it would not read back as exactly that.
 */
export function withValues(text: string, values: Environment, replaced: "keep" | "drop"): string | null {
  const before: Environment = parse(text);
  const changed = new Map(Object.entries(values).filter(([name, value]) => value !== before[name]));
  const rest = text.replace(ENTRY, (entry, name: string) => {
    if (!changed.has(name)) return entry;
    return replaced === "keep" && before[name] ? entry.replace(/^(?=.)/gm, "# ") : "";
  });
  const added = [...changed].flatMap(([name, value]) => (value === undefined ? [] : `${name}=${quoted(value)}\n`));
  const kept = /[^\n]$/.test(rest) ? `${rest}\n` : rest;
  const wanted = Object.entries({ ...before, ...values }).filter(([, value]) => value !== undefined);
  const after = kept + added.join("");
  return isDeepStrictEqual(parse(after), Object.fromEntries(wanted)) ? after : null;
}

/** The format has no escapes, but for `\n` between double quotes. */
function quoted(value: string): string {
  if (/^[\w+,./:=@-]*$/.test(value)) return value;
  if (value.includes("\n") && !/["\\]/.test(value)) return `"${value.replaceAll("\n", "\\n")}"`;
  const quote = ["'", "`"].find((mark) => !value.includes(mark)) ?? '"';
  return `${quote}${value}${quote}`;
}

const CREDENTIALS = ["APP_ID", "PRIVATE_KEY", "PRIVATE_KEY_PATH", "WEBHOOK_SECRET"];

/** Any of the App's. A model's key says nothing, since many shells have one. */
export function hasCredentials(variables: Environment): boolean {
  return CREDENTIALS.some((name) => name in variables);
}

export function readText(path: string): string {
  return bytesToText(readFileSync(path));
}
