import { existsSync, readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import { givenIn } from "../config/variables.ts";
import { bytesToText } from "../text/decode.ts";

export const ENV_FILE = ".env";

/** The environment wins over the file, except where a variable is empty, as Compose leaves those that it lacks. */
export function loadEnvFile(): void {
  if (!existsSync(ENV_FILE)) return;
  Object.assign(process.env, parseEnv(bytesToText(readFileSync(ENV_FILE))), givenIn(process.env));
}
