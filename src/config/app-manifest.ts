import { parse } from "yaml";
import { z } from "zod";

/** Loose, because registering the App passes every other key on to GitHub. */
const manifestSchema = z.looseObject({
  name: z.string(),
  default_permissions: z.record(z.string(), z.enum(["read", "write", "admin"])),
  default_events: z.array(z.string()),
});

export type AppManifest = z.infer<typeof manifestSchema>;

/** Parses `app.yml`. It ships with the package, so a fault in it is thrown. */
export function parseAppManifest(text: string): AppManifest {
  return manifestSchema.parse(parse(text));
}
