import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { parseEnv } from "node:util";
import { type Environment, givenIn } from "../../config/variables.ts";
import { bytesToText } from "../../text/decode.ts";
import { withValues } from "./env-text.ts";

/** Tells an interrupted setup, which goes on, from credentials that someone gave in part, which stop the start. */
const UNFINISHED = "# planfirst's setup is not finished. The next start goes on with it.\n";

/**
 * A `.env` under the process's own variables. It is read anew each time, so that an edit by hand counts at once, and
 * synchronously, so that no two changes can overlap. A write gives its problem, or null.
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
    return { ...givenIn({ ...parseEnv(this.#text()) }), ...this.#outer };
  }

  isUnfinished(): boolean {
    return this.#text().includes(UNFINISHED);
  }

  /** Finds out whether `values` could be saved, by writing the file as it is. */
  rehearse(values: Environment): string | null {
    const existed = existsSync(this.path);
    const edit = this.#edit(values, "keep");
    const problem = "problem" in edit ? edit.problem : this.#write(this.#text());
    if (!existed && !problem) rmSync(this.path);
    return problem;
  }

  save(values: Environment, replaced: "keep" | "drop"): string | null {
    const edit = this.#edit(values, replaced);
    return "problem" in edit ? edit.problem : this.#write(edit.text.replace(UNFINISHED, "") + UNFINISHED);
  }

  finish(): string | null {
    return this.isUnfinished() ? this.#write(this.#text().replace(UNFINISHED, "")) : null;
  }

  #text(): string {
    return existsSync(this.path) ? bytesToText(readFileSync(this.path)) : "";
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

  /** The new file has its mode before it has any content, and takes the old one's place whole or not at all. */
  #write(text: string): string | null {
    const target = existsSync(this.path) ? realpathSync(this.path) : this.path;
    const draft = `${target}.${randomBytes(6).toString("hex")}`;
    try {
      writeFileSync(draft, text, { mode: 0o600, flag: "wx", flush: true });
      renameSync(draft, target);
      return null;
    } catch (error) {
      if (existsSync(draft)) rmSync(draft);
      const { code } = error as NodeJS.ErrnoException;
      return `${this.path} cannot be written (${code}). Setup needs to create and replace files in that directory.`;
    }
  }
}
