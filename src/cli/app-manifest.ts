import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type AppManifest, parseAppManifest } from "../config/github-settings.ts";

/** The package's own `app.yml`, wherever the command is run and however deep the build has put this file. */
export function readAppManifest(): AppManifest {
  for (let directory = import.meta.dirname; ; directory = dirname(directory)) {
    const file = join(directory, "app.yml");
    if (existsSync(file)) return parseAppManifest(readFileSync(file, "utf8"));
    if (dirname(directory) === directory) throw new Error("The package has no app.yml. Install planfirst again.");
  }
}
