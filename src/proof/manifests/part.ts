/**
 * A part of a manifest that bears on the tests or the Verify commands. Adding a `script` is harmless, because nothing
 * ran it before. Adding a `setting` changes how the existing ones run.
 */
export type ManifestPart = { kind: "script" | "setting"; name: string; value: unknown };

/** Returns null for text that it cannot read. */
export type PartReader = (text: string, commands: string[]) => ManifestPart[] | null;

/** Leaves out the settings that the manifest does not have. */
export function settings(values: Record<string, unknown>): ManifestPart[] {
  return Object.entries(values)
    .filter(([, value]) => value !== undefined && !(Array.isArray(value) && value.length === 0))
    .map(([name, value]) => ({ kind: "setting", name, value }));
}

/** The names among `all` that are roots or that a root leads to. */
export function reachable(
  all: string[],
  isRoot: (name: string) => boolean,
  next: (name: string) => string[],
): string[] {
  const found = new Set(all.filter(isRoot));
  for (const name of found) for (const other of next(name)) if (all.includes(other)) found.add(other);
  return [...found];
}

export const testScriptName = /^(?:tests?|e2e|coverage)(?:$|[:_-])/;
