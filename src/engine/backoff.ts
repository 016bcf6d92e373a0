/** One second, doubling up to five minutes. */
export function backoffMs(failures: number): number {
  return Math.min(1000 * 2 ** (failures - 1), 300_000);
}
