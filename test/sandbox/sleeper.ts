import { randomInt } from "node:crypto";
import { execa } from "execa";

/** A command that outlasts any test, and that no other process has. */
export function sleeper(): string {
  return `sleep 300.${randomInt(2 ** 40)}`;
}

export async function isRunning(command: string): Promise<boolean> {
  const { stdout } = await execa("ps", ["-A", "-o", "args="]);
  return stdout.split("\n").some((line) => line.trim() === command);
}
