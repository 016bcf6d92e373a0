import { z } from "zod";
import type { Sha } from "../git/objects.ts";
import { digest } from "../text/digest.ts";
import type { Annotation } from "./status.ts";

export type Conclusion = "success" | "failure" | "action_required" | "cancelled" | "skipped" | "neutral";

export type Check = {
  name: string;
  /** What its buttons act on: a task id, `Verification`, or null for the whole run. */
  target: string | null;
  state: "queued" | "in_progress" | Conclusion;
  title: string;
  summary: string;
  annotations: Annotation[];
  buttons: { identifier: string; label: string; description: string }[];
};

/** Whose check a check run is. */
export type CheckRef = z.infer<typeof checkRefSchema>;
export const checkRefSchema = z.object({ issue: z.number(), run: z.number(), target: z.string().nullable() });

/** Routes clicks back to the run, and ends in a digest that tells whether GitHub already shows this very content. */
export function externalId(issue: number, run: number, check: Check): string {
  return `${issue}/${run}/${check.target ?? ""}/${digest(check)}`;
}

export function parseExternalId(id: string): CheckRef | null {
  const [, issue, run, target] = /^(\d+)\/(\d+)\/([^/]*)\/\w+$/.exec(id) ?? [];
  return issue && run ? { issue: Number(issue), run: Number(run), target: target || null } : null;
}

export type Button = z.infer<typeof buttonSchema>;
export const buttonSchema = z.enum(["retry", "skip", "accept"]);

export type ShownCheck = { id: number; name: string; externalId: string; open: boolean };

export type CheckWrite = { commit: Sha; check: Check; externalId: string; detailsUrl?: string };
