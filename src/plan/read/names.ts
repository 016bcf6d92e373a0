import { distance } from "fastest-levenshtein";

/** What is left of a name when letter case, spacing, numbering and punctuation are set aside. */
function lettersOf(name: string): string {
  return name.toLowerCase().replace(/\P{L}/gu, "");
}

export function findName<Name extends string>(written: string, names: readonly Name[]): Name | undefined {
  const letters = lettersOf(written);
  return names.find((name) => lettersOf(name) === letters);
}

/** The name that `written` is probably a slip for: a letter in four may be wrong, or two may have changed places. */
export function findSimilarName<Name extends string>(written: string, names: readonly Name[]): Name | undefined {
  const letters = lettersOf(written);
  return names.find((name) => {
    const wanted = lettersOf(name);
    const edits = distance(letters, wanted);
    return edits <= wanted.length / 4 || (edits === 2 && sorted(letters) === sorted(wanted));
  });
}

function sorted(letters: string): string {
  return [...letters].sort().join("");
}

/** Such as `Default, Answer or Option`. */
export function oneOf(names: readonly string[]): string {
  return names.length > 1 ? `${names.slice(0, -1).join(", ")} or ${names.at(-1)}` : names.join("");
}
