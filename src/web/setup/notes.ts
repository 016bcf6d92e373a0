import { createHash } from "node:crypto";
import { z } from "zod";
import { appFactsSchema } from "../../github/app-facts.ts";

/** An App that the operator has left to create on GitHub. `code` is set once GitHub has sent them back. */
export type Registration = z.infer<typeof registrationSchema>;
const registrationSchema = z.object({
  /** A fingerprint of the `state` that GitHub hands back, and of the cookie of the browser that left. */
  proof: z.string(),
  organisation: z.string(),
  isPublic: z.boolean(),
  webhookUrl: z.string(),
  channel: z.string().optional(),
  publicUrl: z.string().optional(),
  code: z.string().optional(),
});

/** What an unfinished setup remembers. */
export type SetupNotes = z.infer<typeof setupNotesSchema>;
export const setupNotesSchema = z
  .object({
    registrations: registrationSchema.array(),
    app: appFactsSchema,
    /** A fingerprint of the model's settings that last passed their test. */
    testedModel: z.string(),
  })
  .partial();

export function fingerprint(...values: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(values)).digest("base64url");
}
