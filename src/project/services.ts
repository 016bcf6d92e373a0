import { quoteWord } from "../text/shell-word.ts";
import type { CiService } from "./workflows.ts";

/** A server that CI starts, and the line for `services` that does the same, if the app knows one. */
export type NeededService = { name: string; command: string | null };

export function neededService({ image, env, ports }: CiService): NeededService {
  const name = image.replace(/[:@].*/, "").replace(/.*\//, "");
  const port = /^(\d+):\d+/.exec(ports[0] ?? "")?.[1];
  if (/^(?:redis|valkey)/.test(name)) return { name, command: `redis-server --port ${port ?? 6379} --save ''` };
  if (name !== "postgres") return { name, command: null };

  const literal = (value: string | undefined): string | undefined => (/^\w+$/.test(value ?? "") ? value : undefined);
  const user = literal(env.POSTGRES_USER) ?? "postgres";
  const database = literal(env.POSTGRES_DB) ?? user;
  const at = `-p ${port ?? 5432}`;
  const start = [
    `initdb --no-sync -A trust -U ${quoteWord(user)} -D $TMPDIR/pg`,
    `pg_ctl start -D $TMPDIR/pg -o "${at} -k $TMPDIR -F"`,
    ...(database === "postgres" ? [] : [`createdb -h localhost ${at} -U ${user} ${database}`]),
  ];
  return { name, command: start.join(" && ") };
}

/** The tools that these `services` commands run. */
export function toolsForServices(commands: string[]): string[] {
  const uses = (program: RegExp): boolean => commands.some((command) => program.test(command));
  return [...(uses(/(?<!\/)\binitdb\b/) ? ["postgres"] : []), ...(uses(/(?<!\/)\bredis-server\b/) ? ["redis"] : [])];
}
