import { localCommand } from "../local/command.ts";
import { nothingTried, preflightHead } from "../local/preflight.ts";

/** Tries the repository's setup and tests. Returns the exit status. */
export function preflight({ json }: { json?: boolean }): Promise<number> {
  return localCommand({ json, nothing: nothingTried }, preflightHead);
}
