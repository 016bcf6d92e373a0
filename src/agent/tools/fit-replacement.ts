/** The indentation that the file has, for each indentation that the model quoted. */
type Indents = Map<string, string>;

/**
 * Carries a replacement over to a passage that the model quoted loosely. `found` and `quoted` agree line by line. Lines
 * that the model repeated stay as the file has them, and new ones get the file's indentation.
 */
export function fitReplacement(found: string, quoted: string, replacement: string): string {
  const foundLines = found.split("\n");
  const quotedLines = quoted.split("\n");
  const newLines = replacement.split("\n");

  const indents: Indents = new Map();
  for (const [index, line] of quotedLines.entries()) {
    if (line.trim() && !indents.has(indentOf(line))) indents.set(indentOf(line), indentOf(foundLines[index] ?? ""));
  }

  const fitted = newLines.map((line, index) => {
    const fromEnd = quotedLines.length - (newLines.length - index);
    const same = [index, fromEnd].find((at) => quotedLines[at] === line);
    if (line.trim() === "") return index === newLines.length - 1 ? line : (foundLines[same ?? -1] ?? line);
    return foundLines[same ?? quotedLines.indexOf(line)] ?? reindent(line, indents);
  });
  const fileLacksLastBreak = quotedLines.length > foundLines.length;
  return fileLacksLastBreak ? fitted.join("\n").replace(/\n$/, "") : fitted.join("\n");
}

function reindent(line: string, indents: Indents): string {
  const indent = indentOf(line);
  const gap = ([quoted]: [string, string]): number => Math.abs(indent.length - quoted.length);
  const [quoted, actual] = [...indents].reduce((a, b) => (gap(b) < gap(a) ? b : a));

  const steps = Math.round((indent.length - quoted.length) * widthRatio(indents));
  const unit = [...indents.values()].join("")[0] ?? indent[0] ?? " ";
  const fitted = steps < 0 ? actual.slice(0, Math.max(0, actual.length + steps)) : actual + unit.repeat(steps);
  return fitted + line.slice(indent.length);
}

/** Characters of the file's indentation for one of the model's: 1/4 where it wrote four spaces for a tab, else 1. */
function widthRatio(indents: Indents): number {
  const mixed = [...indents].find(([quoted, actual]) => quoted && actual && quoted[0] !== actual[0]);
  return mixed ? mixed[1].length / mixed[0].length : 1;
}

function indentOf(line: string): string {
  return line.slice(0, line.length - line.trimStart().length);
}
