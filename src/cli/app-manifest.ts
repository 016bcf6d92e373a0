import { readFileSync } from "node:fs";
import { type AppManifest, parseAppManifest } from "../config/github-settings.ts";

/** The package's own `app.yml`, wherever the command is run. */
export function readAppManifest(): AppManifest {
  return parseAppManifest(readFileSync(new URL("../../app.yml", import.meta.url), "utf8"));
}
