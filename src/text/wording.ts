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

/** To the cent, and never "$0.00" for something that was paid for. */
export function money(dollars: number): string {
  if (dollars > 0 && dollars < 0.005) return "<$0.01";
  return dollars.toLocaleString("en", { style: "currency", currency: "USD" });
}

/** Such as "09:41 UTC". */
export function clockTime(instant: number): string {
  return `${new Date(instant).toISOString().slice(11, 16)} UTC`;
}

export function figure(count: number): string {
  return count.toLocaleString("en");
}
