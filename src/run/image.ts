import { z } from "zod";

/** Those that every provider takes. */
export const imageTypes = ["image/png", "image/jpeg", "image/gif", "image/webp"] as const;

export type Image = z.infer<typeof imageSchema>;
export const imageSchema = z.object({ type: z.enum(imageTypes), base64: z.string() });
