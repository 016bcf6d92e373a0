/**
 * A part of a manifest that bears on the tests or the Verify commands. Adding a `script` is harmless, because nothing
 * ran it before. Adding a `setting` changes how the existing ones run.
 */
export type ManifestPart = { kind: "script" | "setting"; name: string; value: unknown };

export function script(name: string, value: unknown): ManifestPart {
  return { kind: "script", name, value };
}

/** Leaves out the settings that the manifest does not have. */
export function settings(values: Record<string, unknown>): ManifestPart[] {
  return Object.entries(values)
    .filter(([, value]) => value !== undefined && !(Array.isArray(value) && value.length === 0))
    .map(([name, value]) => ({ kind: "setting", name, value }));
}

/** The scripts among `all` that are `called` or named as tests, and those that they lead to. */
export function usedScripts(all: string[], called: string[], next: (name: string) => string[]): string[] {
  const used = new Set(all.filter((name) => called.includes(name) || /^(?:tests?|e2e|coverage)(?:$|[:_-])/.test(name)));
  for (const name of used) for (const other of next(name)) if (all.includes(other)) used.add(other);
  return [...used];
}
