import { readServerSettings, type ServerSettings } from "../config/server-settings.ts";
import { localUrl } from "../web/router.ts";
import { Sessions } from "../web/sessions.ts";
import { readText } from "../web/setup/env-file.ts";
import { loadEnvFile } from "./env-file.ts";

/** Prints the operator's link. Returns the exit status. */
export async function link(): Promise<number> {
  loadEnvFile();
  const read = readServerSettings(process.env, readText);
  if (read.kind === "invalid") {
    console.error(["Run this where the server runs, with its settings.", ...read.problems].join("\n  - "));
    return 1;
  }
  console.log(await operatorLink(read.settings));
  return 0;
}

export function operatorLink({ github, publicUrl, host, port }: ServerSettings): Promise<string> {
  return new Sessions(github.privateKey).operatorLink(publicUrl ?? localUrl(host, port));
}
