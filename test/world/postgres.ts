import { existsSync, readdirSync } from "node:fs";
import { chown, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa, execaSync } from "execa";
import pg from "pg";
import { freePort } from "./server.ts";
import { until } from "./until.ts";

const VERSIONS = "/usr/lib/postgresql";

const bin = (existsSync(VERSIONS) ? readdirSync(VERSIONS) : [])
  .toSorted((a, b) => Number(b) - Number(a))
  .map((version) => join(VERSIONS, version, "bin"))
  .find((directory) => existsSync(join(directory, "initdb")));

/** Why `startPostgres` cannot work here, or null. */
export const postgresMissing = bin
  ? null
  : `PostgreSQL is not installed under ${VERSIONS} (apt-get install postgresql)`;

/** A cluster of its own on loopback, in a temporary directory. */
export async function startPostgres() {
  if (postgresMissing) throw new Error(postgresMissing);
  const directory = await mkdtemp(join(tmpdir(), "planfirst-postgres-"));
  // PostgreSQL refuses to run as root. Debian's package makes this account.
  const id = (flag: string) => Number(execaSync("id", [flag, "postgres"]).stdout);
  const user = process.getuid() === 0 ? { uid: id("-u"), gid: id("-g") } : null;
  if (user) await chown(directory, user.uid, user.gid);
  const options = { ...user, cwd: directory, env: { LC_ALL: "C" }, extendEnv: false };
  await execa(join(bin, "initdb"), ["-D", ".", "-U", "planfirst", "-A", "trust", "-E", "UTF8", "--no-sync"], options);

  const port = await freePort();
  const urlOf = (database: string) => `postgres://planfirst@127.0.0.1:${port}/${database}`;
  // Tests end processes but never cut the power, so nothing needs to reach the disk.
  const settings = {
    port,
    listen_addresses: "127.0.0.1",
    unix_socket_directories: "",
    fsync: "off",
    max_connections: 300,
  };
  const flags = Object.entries(settings).flatMap(([name, value]) => ["-c", `${name}=${value}`]);
  let server = null;
  let databases = 0;

  async function start() {
    const child = execa(join(bin, "postgres"), ["-D", ".", ...flags], { ...options, reject: false });
    server = child;
    await until("PostgreSQL answers", async () => {
      if (child.exitCode !== null) throw new Error(`PostgreSQL did not start:\n${(await child).stderr}`);
      return query(urlOf("postgres"), "select 1").catch(() => null);
    });
  }

  /** Cuts every connection at once, as a crash would. The data stays. */
  async function stop() {
    server?.kill("SIGQUIT");
    await server;
    server = null;
  }

  await start();
  return {
    /** After `stop`, on the same port. */
    start,
    stop,
    /** The URL of a new, empty database. */
    async createDatabase() {
      const name = `test_${++databases}`;
      await query(urlOf("postgres"), `create database ${name}`);
      return urlOf(name);
    },
    async close() {
      await stop();
      await rm(directory, { recursive: true, force: true });
    },
  };
}

/** One statement on a connection of its own. Returns the rows. */
export async function query(url: string, sql: string) {
  const client = new pg.Client(url).on("error", () => {});
  try {
    await client.connect();
    return (await client.query(sql)).rows;
  } finally {
    await client.end();
  }
}
