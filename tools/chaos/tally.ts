/** Counts of what happened, by name. */
export class Tally {
  readonly counts = new Map<string, number>();

  add(name: string, amount = 1) {
    this.counts.set(name, this.of(name) + amount);
  }

  of(name: string) {
    return this.counts.get(name) ?? 0;
  }

  toString() {
    const rows = [...this.counts].sort(([a], [b]) => a.localeCompare(b));
    return rows.map(([name, count]) => `${String(count).padStart(7)}  ${name}`).join("\n");
  }
}
