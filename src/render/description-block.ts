const START = "<!-- planfirst:begin -->";
const END = "<!-- planfirst:end -->";

/** Puts the app's block into a description. All that people wrote around it stays, and so do the boxes that they ticked. */
export function withBlock(description: string, block: string): string {
  const start = description.indexOf(START);
  const end = description.indexOf(END, start);
  if (start === -1 || end === -1) {
    // With one marker gone, there is no telling the old block from what people wrote, so all of it stays.
    const theirs = description.replaceAll(START, "").replaceAll(END, "").trimEnd();
    return [theirs, wrapped(block)].filter(Boolean).join("\n\n");
  }

  const old = description.slice(start, end + END.length).replaceAll("\r\n", "\n");
  const ticked = new Set([...old.matchAll(/^- \[[xX]\] (.*)$/gm)].map(([, item]) => item));
  const fresh = wrapped(block.replace(/^- \[ \] (.*)$/gm, (line, item) => (ticked.has(item) ? `- [x] ${item}` : line)));
  return fresh === old ? description : description.slice(0, start) + fresh + description.slice(end + END.length);
}

function wrapped(block: string): string {
  return `${START}\n\n${block}\n\n${END}`;
}
