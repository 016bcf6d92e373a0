import { z } from "zod";
import { findingSchema } from "./finding.ts";

/** One small fault that was tried. `fault` continues "the tests still pass if". */
export type ProbeResult = z.infer<typeof probeResultSchema>;
export const probeResultSchema = z.object({
  path: z.string(),
  line: z.number(),
  fault: z.string(),
  /** `old-tests`: only tests that the change left as they were caught it. `void`: it did not build, load or end. */
  verdict: z.enum(["caught", "old-tests", "survived", "void"]),
});

/** What became of one file's old version against the new code. `not-run`: no command was seen to run it. */
export type OldTestResult = z.infer<typeof oldTestResultSchema>;
const oldTestResultSchema = z.object({
  path: z.string(),
  verdict: z.enum(["passes", "fails", "not-run"]),
  /** The tests that the failure names. */
  failing: z.string().array(),
  declared: z.boolean(),
});

export type Probing = z.infer<typeof probingSchema>;
const probingSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.enum(["no-code", "no-tests"]) }),
  z.object({
    kind: z.literal("probed"),
    results: probeResultSchema.array(),
    /** Whether there are probes that were not tried yet. */
    more: z.boolean(),
    /** The tests see a source only through what setup builds from it, so each probe needs a checkout of its own. */
    needsSetup: z.boolean(),
    /** Older tests caught a probe, and the new ones, which can all skip themselves, were not seen to run. */
    skipped: z.boolean().optional(),
  }),
]);

/** What running old tests and probes showed about a change whose commands pass. */
export type Proof = z.infer<typeof proofSchema>;
export const proofSchema = z.object({
  oldTests: oldTestResultSchema.array(),
  /** Null for a repair or a follow-up. */
  probing: probingSchema.nullable(),
  /** Changed tests and code that no grammar could read. */
  unread: z.string().array(),
  /** What a maintainer must accept. */
  doubts: findingSchema.array(),
});

export const MAX_PROBES = 8;

export const counts = ({ verdict }: ProbeResult): boolean => verdict !== "void";
