import { z } from "zod";
import { keepStart } from "./cut.ts";

// Text as data, so that each surface can print it in its own way: Markdown escapes it, and a terminal does not.

const spanSchema = z.union([
  /** `words` and `strong` are the app's own. `quote` and `code` may be anyone's, and are never taken for markup. */
  z.object({ kind: z.enum(["words", "strong", "quote", "code"]), text: z.string() }),
  z.object({ kind: z.literal("link"), text: z.string(), url: z.string() }),
]);

/** One line or paragraph. */
export const textSchema = z.array(spanSchema);
export type Text = z.infer<typeof textSchema>;

const plainBlockSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("paragraph"), text: textSchema }),
  z.object({ kind: z.literal("heading"), level: z.number(), text: z.string() }),
  z.object({ kind: z.literal("list"), items: z.array(textSchema) }),
  z.object({ kind: z.literal("code"), text: z.string(), language: z.string() }),
  /** A model's own account, in its own Markdown. */
  z.object({ kind: z.literal("account"), text: z.string() }),
]);

export const blockSchema = z.union([
  plainBlockSchema,
  z.object({ kind: z.literal("folded"), title: textSchema, blocks: z.array(plainBlockSchema) }),
]);
export type Block = z.infer<typeof blockSchema>;
export type PlainBlock = z.infer<typeof plainBlockSchema>;

/** Anything falsy is left out, so that a part can be conditional. */
export type Optional<T> = T | false | null | undefined;

/** The template is the app's own words, with code in backticks. A string that is put into it is quoted. */
export function t(template: TemplateStringsArray, ...values: Optional<Text | string | number>[]): Text {
  return template.flatMap((words, index): Text => {
    const own = words.split("`").map((text, at) => ({ kind: at % 2 === 0 ? "words" : "code", text }) as const);
    const value = values[index] ?? [];
    const inserted = value === false ? [] : Array.isArray(value) ? value : quote(String(value));
    return [...own, ...inserted].filter(({ text }) => text !== "");
  });
}

/** Someone else's words, on one line. */
export function quote(text: string, maxBytes = 600): Text {
  return text.trim() === "" ? [] : [{ kind: "quote", text: keepStart(text, maxBytes) }];
}

export function code(text: string): Text {
  return [{ kind: "code", text }];
}

export function strong(text: string): Text {
  return [{ kind: "strong", text }];
}

export function link(text: string, url: string): Text {
  return [{ kind: "link", text, url }];
}

export function joined(separator: Text, parts: Optional<Text>[]): Text {
  return present(parts).flatMap((part, index) => (index === 0 ? part : [...separator, ...part]));
}

export function sentences(...parts: Optional<Text>[]): Text {
  return joined(t` `, parts);
}

/** "a", "a and b", "a, b and c". */
export function series(items: (Text | string)[], most = 8): Text {
  const all = items.map((item) => t`${item}`);
  const shown = all.length > most ? [...all.slice(0, most), t`${all.length - most} more`] : all;
  return joined(t` and `, [joined(t`, `, shown.slice(0, -1)), shown.at(-1)]);
}

export function paragraphs(...texts: Optional<Text>[]): PlainBlock[] {
  return present(texts).map((text) => ({ kind: "paragraph", text }));
}

export function heading(level: number, text: string): PlainBlock {
  return { kind: "heading", level, text };
}

export function list(items: Optional<Text>[], most = 30): PlainBlock[] {
  const all = present(items);
  const rest = all.length > most ? [t`and ${all.length - most} more`] : [];
  return all.length > 0 ? [{ kind: "list", items: [...all.slice(0, most), ...rest] }] : [];
}

/** A list under its title, or nothing if the list is empty. */
export function section(title: Text | PlainBlock, items: Optional<Text>[], most?: number): PlainBlock[] {
  const listed = list(items, most);
  return listed.length > 0 ? [...(Array.isArray(title) ? paragraphs(title) : [title]), ...listed] : [];
}

export function codeBlock(text: string, language = ""): PlainBlock {
  return { kind: "code", text, language };
}

function present(parts: Optional<Text>[]): Text[] {
  return parts.flatMap((part) => (part && part.length > 0 ? [part] : []));
}
