/** "a", "a and b", "a, b and c". */
export function listed(items: string[], most = 8): string {
  const shown = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}` : shown.join("");
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Bare, so that GitHub links it. */
export function short(commit: string): string {
  return commit.slice(0, 7);
}

export function figure(count: number): string {
  return count.toLocaleString("en");
}
