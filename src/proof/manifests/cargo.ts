import { type Part, settings } from "./part.ts";
import { readToml, valueAt } from "./toml.ts";

const keys = [
  "package.autotests",
  "lib.test",
  "lib.doctest",
  "lib.harness",
  "bin.test",
  "bin.harness",
  "test.test",
  "test.harness",
  "test.required-features",
  "profile.test.debug-assertions",
  "profile.test.overflow-checks",
  "workspace.default-members",
  "workspace.exclude",
];

export function cargoParts(text: string): Part[] | null {
  const toml = readToml(text);
  if (toml === null) return null;
  // One part for each entry, so that a new crate or test target is harmless and a lost one is not.
  const entries = ["workspace.members", "test.name", "test.path"].flatMap((key) =>
    [valueAt(toml, key) ?? []].flat().map((value): Part => ({ kind: "script", name: `${key}: ${value}`, value })),
  );
  return [...settings(Object.fromEntries(keys.map((key) => [key, valueAt(toml, key)]))), ...entries];
}
