/**
 * Aborts on SIGINT or SIGTERM. The listeners stay, because execa ends the process at once on a signal that arrives
 * while a child runs and no other listener is left, as is the case with `once`.
 */
export function stopSignal(): AbortSignal {
  const stopping = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) process.on(name, () => stopping.abort());
  return stopping.signal;
}
