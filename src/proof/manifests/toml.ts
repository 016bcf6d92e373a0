import { parse } from "smol-toml";

/** Null if the text is not TOML. */
export function readToml(text: string): object | null {
  try {
    return parse(text);
  } catch {
    return null;
  }
}

/** Follows a dotted key. Through an array of tables it gives the values that those tables have. */
export function valueAt(table: unknown, dottedKey: string): unknown {
  const step = (value: unknown, key: string): unknown => {
    if (Array.isArray(value)) return value.flatMap((item) => step(item, key) ?? []);
    return typeof value === "object" && value !== null ? Reflect.get(value, key) : undefined;
  };
  return dottedKey.split(".").reduce(step, table);
}
