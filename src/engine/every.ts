/** Repeats a chore, one at a time with `ms` between, until the returned function is called. */
export function every(ms: number, chore: () => Promise<void>, onError: (error: unknown) => void): () => void {
  let stopped = false;
  const timer = setTimeout(async () => {
    await chore().catch(onError);
    if (!stopped) timer.refresh();
  }, ms);
  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}
