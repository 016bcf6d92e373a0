import { unescape as percentDecoded } from "node:querystring";

/** No longer than any secret, so redaction never takes a text past one of GitHub's limits. */
const HIDDEN = "[hidden]";

/** A shorter value is a stand-in, such as a local server's key "none", and would be cut out of ordinary words. */
const shortestSecret = HIDDEN.length;

/** Everyone knows these. Hiding one would tell which it is, and would break the app's own names and markers. */
const commonWords = new Set(["planfirst", "postgres", "password", "changeme", "anything"]);

type Entry = { pattern: RegExp; length: number; expiresAt: number };

/** Values that must not be shown. This stops accidents: code that holds a secret can always find another spelling. */
export class Secrets {
  /** Longest first, because one secret can hold another. */
  #entries: Entry[] = [];

  constructor(values: readonly string[] = []) {
    for (const value of values) this.add(value);
  }

  add(value: string, expiresAt = Number.POSITIVE_INFINITY): void {
    const added = partsOf(value)
      .filter((part) => part.length >= shortestSecret && !commonWords.has(part))
      .map((part) => ({ pattern: patternOf(part), length: part.length, expiresAt }));
    this.#entries = [...this.#entries, ...added].sort((a, b) => b.length - a.length);
  }

  forgetExpired(now: number): void {
    this.#entries = this.#entries.filter(({ expiresAt }) => expiresAt > now);
  }

  redact(text: string): string {
    return this.#entries.reduce((rest, { pattern }) => rest.replace(pattern, HIDDEN), text);
  }
}

/** The whole, and what is quoted on its own: a line of a key, or the password in a URL. */
function partsOf(value: string): string[] {
  const lines = value.split("\n").map((line) => line.trim());
  const keyLines = lines.filter((line) => !/^-----.*-----$/.test(line));
  const password = URL.canParse(value) ? new URL(value).password : "";
  return [...new Set([value.trim(), ...keyLines, password, percentDecoded(password)])];
}

function patternOf(secret: string): RegExp {
  const base64 = base64Forms(secret);
  const forms = new Set([
    secret,
    JSON.stringify(secret).slice(1, -1),
    encodeURIComponent(secret),
    new URLSearchParams({ "": secret }).toString().slice(1),
    ...base64,
    ...base64.map((form) => form.replaceAll("+", "-").replaceAll("/", "_")),
  ]);
  const longestFirst = [...forms].sort((a, b) => b.length - a.length);
  return new RegExp(longestFirst.map(literally).join("|"), "g");
}

/** Inside a longer text, as in `user:token`, a secret has one of three encodings, with ends that vary. */
function base64Forms(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const embedded = [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString("base64")
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
  return [bytes.toString("base64"), ...embedded];
}

const entities: Record<string, string> = { "&": "(?:&amp;|&)", "<": "(?:&lt;|<)" };

/** Readers see through what Markdown and JSON do to punctuation: backslashes, entities and zero-width spaces. */
function literally(form: string): string {
  return form.replace(/\\+|[!-/:-@[-`{-~]/g, (marks: string, at: number) => {
    if (marks.startsWith("\\")) return `\\\\{${marks.length},${marks.length * 4}}`;
    const escapes = at === 0 || form[at - 1] === "\\" ? "" : "\\\\{0,3}";
    return `${escapes}${entities[marks] ?? `\\${marks}`}\\u200B?`;
  });
}
