import { posix } from "node:path";
import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";
import type { z } from "zod";

/** A repository's paths, and the text of those among them that `filesToRead` names. */
export type ProjectFiles = { paths: readonly string[]; texts: Readonly<Record<string, string>> };

/** One folder of a repository, whose `path` is "." for the root. `text` is empty for a file that is missing. */
export type Folder = { path: string; names: string[]; has(name: string): boolean; text(name: string): string };

export function folderAt({ paths, texts }: ProjectFiles, path: string): Folder {
  const prefix = path === "." ? "" : `${path}/`;
  const names = paths.filter((each) => each.startsWith(prefix)).map((each) => each.slice(prefix.length));
  return { path, names, has: (name) => names.includes(name), text: (name) => texts[posix.join(path, name)] ?? "" };
}

/** By way of JSON, which refuses the circles that aliases can make. */
const yaml = (text: string): unknown => JSON.parse(JSON.stringify(parseYaml(text, { logLevel: "error" })));

const parsers = { json: JSON.parse, toml: parseToml, yaml };

/** Undefined if the text is not of that format and shape. The file's own tool will say what is wrong with it. */
export function readAs<T>(format: keyof typeof parsers, schema: z.ZodType<T>, text: string): T | undefined {
  try {
    return schema.parse(parsers[format](text));
  } catch {
    return undefined;
  }
}
