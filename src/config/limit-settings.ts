import { z } from "zod";
import { type Environment, type Read, readVariables, whole } from "./variables.ts";

/** The operator's. A repository can only lower `tokens` and `minutes`. */
export type Limits = {
  tokens: number;
  minutes: number;
  jobs: number;
  runsPerRepository: number;
  tokensPerDay: number | null;
};

export const limitVariables = z.object({
  PLANFIRST_MAX_TOKENS: whole("a whole number of tokens, above 0").default(20_000_000),
  PLANFIRST_MAX_MINUTES: whole("a whole number of minutes, from 1 to 10080", 10_080).default(30),
  PLANFIRST_MAX_TOKENS_PER_DAY: whole("a whole number of tokens, above 0").optional(),
  PLANFIRST_MAX_RUNS: whole("a whole number above 0").default(50),
  PLANFIRST_JOBS: whole("a whole number above 0").default(8),
});

export function readLimits(environment: Environment): Read<Limits> {
  const read = readVariables(limitVariables, environment);
  if (read.kind === "invalid") return read;
  const env = read.settings;
  const settings = {
    tokens: env.PLANFIRST_MAX_TOKENS,
    minutes: env.PLANFIRST_MAX_MINUTES,
    jobs: env.PLANFIRST_JOBS,
    runsPerRepository: env.PLANFIRST_MAX_RUNS,
    tokensPerDay: env.PLANFIRST_MAX_TOKENS_PER_DAY ?? null,
  };
  return { kind: "valid", settings };
}
