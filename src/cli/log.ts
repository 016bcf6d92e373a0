import { type DestinationStream, type Logger, pino } from "pino";
import type { Secrets } from "../text/secrets.ts";

/** JSON lines on standard output or `destination`, from which every secret is taken out. */
export function createLog(level: string, secrets: Secrets, destination?: DestinationStream): Logger {
  return pino(
    {
      level,
      redact: ["req.headers", "*.event", "*.request", "*.response"],
      hooks: { streamWrite: (line) => secrets.redact(line) },
    },
    destination,
  );
}
