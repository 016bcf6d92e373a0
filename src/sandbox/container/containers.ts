import { createHash, randomBytes } from "node:crypto";
import { isAbandoned, ownPrefix } from "../directories.ts";
import type { Invocation } from "../launcher.ts";
import type { Account } from "../layout.ts";
import type { Limits } from "../limits.ts";
import { ask, clientEnvironment, type Engine } from "./engine.ts";
import { accountInside, confinement } from "./run-options.ts";

export type ContainerSpec = {
  /** An image's id. The engine would take some names for files to load. */
  image: string;
  argv: string[];
  options?: string[];
  /** The container whose loopback this one shares. */
  beside?: string;
};

const namePrefix = "planfirst-";

/** The containers of the workspaces in one directory. Each runs one process, and goes when that ends. */
export class Containers {
  readonly engine: Engine;
  readonly account: Account;
  readonly limits: Limits;
  readonly #label: string;

  constructor(engine: Engine, directory: string, limits: Limits) {
    this.engine = engine;
    this.account = accountInside(engine, { uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0 });
    this.limits = limits;
    this.#label = directoryLabel(directory);
  }

  invocation({ image, argv: [program, ...args], options = [], beside }: ContainerSpec): Invocation & { name: string } {
    const name = `${namePrefix}${ownPrefix}${randomBytes(6).toString("hex")}`;
    return {
      name,
      argv: [
        ...[this.engine.program, "run", "--rm", "--interactive", "--pull=never", "--stop-timeout=0"],
        ...[`--name=${name}`, `--label=${this.#label}`, ...confinement(this.engine, this.account, this.limits, beside)],
        ...[...options, `--entrypoint=${program}`, image, ...args],
      ],
      env: clientEnvironment(),
      cwd: "/",
      removeContainer: () => this.#remove(name),
    };
  }

  /** Removes those that a server left when it died. */
  async removeAbandoned(): Promise<void> {
    const listed = await ask(this.engine.program, [
      "ps",
      "--all",
      `--filter=label=${this.#label}`,
      "--format={{.Names}}",
    ]);
    const names = listed.kind === "answered" ? listed.stdout.split("\n") : [];
    for (const name of names) if (isAbandoned(name.slice(namePrefix.length))) await this.#remove(name);
  }

  /** A failure is left to the next start: the container is gone already, or the engine is down. */
  async #remove(name: string): Promise<void> {
    await ask(this.engine.program, ["rm", "--force", "--volumes", name]);
  }
}

export function directoryLabel(directory: string): string {
  return `planfirst.workspaces=${createHash("sha256").update(directory).digest("hex").slice(0, 16)}`;
}
