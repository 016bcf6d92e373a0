import { existsSync, readFileSync } from "node:fs";
import { parse } from "dotenv";
import { givenIn } from "../config/variables.ts";
import { bytesToText } from "../text/decode.ts";

export const ENV_FILE = ".env";

/** The environment wins over the file, except where a variable is empty, as Compose leaves those that it lacks. */
export function loadEnvFile(path = ENV_FILE): void {
  if (!existsSync(path)) return;
  Object.assign(process.env, parse(bytesToText(readFileSync(path))), givenIn(process.env));
}
