import { Queue as BullQueue, createPostgresBackend, Worker } from "bullmq";
import { createDelays, type Lane, type Queue } from "./queue.ts";

/** If a server stops renewing its locks, another takes its keys after this time and one or two checks. */
const LOCK_MS = 10_000;
const CHECK_LOCKS_EVERY_MS = 2_000;
const REPORT_EVERY_MS = 10_000;

/** A lane that all servers on one PostgreSQL share. Its tables are in the schema `bullmq`, and hold only keys. */
export function createBullMqQueue(lane: Lane, url: string, onError: (error: unknown) => void): Queue {
  const sending = new Set<Promise<unknown>>();
  let closing = false;

  const connection = {
    ...splitOptions(url),
    migrate: true,
    max: 3,
    keepAlive: true,
    connectionTimeoutMillis: 5_000,
    query_timeout: 20_000,
    idle_in_transaction_session_timeout: LOCK_MS,
  };
  const queue = new BullQueue(lane.name, { connection }, createPostgresBackend);
  const worker = new Worker(
    lane.name,
    // A worker that is closing may still be given a key that it had asked for.
    async ({ name: key }) => (closing ? send(key) : lane.handler(key)),
    {
      connection,
      autorun: false,
      concurrency: lane.concurrency,
      lockDuration: LOCK_MS,
      lockRenewTime: LOCK_MS / 4,
      stalledInterval: CHECK_LOCKS_EVERY_MS,
      // The store counts a job's starts, and knows when to give up.
      maxStalledCount: 1_000_000,
      runRetryDelay: 1_000,
    },
    createPostgresBackend,
  );
  const report = throttled(onError);
  queue.on("error", report);
  worker.on("error", report);

  // Not BullMQ's delayed jobs. Moving one, by `reschedule`, can deadlock with the worker that finishes it; `replace` can
  // delete one just as a worker takes it, and so run its key twice at once.
  const delays = createDelays(send);

  function send(key: string): void {
    const deduplication = { id: key, keepLastIfActive: true };
    const sent = queue
      .add(key, {}, { deduplication, removeOnComplete: true, removeOnFail: true })
      .catch(report)
      .finally(() => sending.delete(sent));
    sending.add(sent);
  }

  return {
    async start() {
      await Promise.all([queue.waitUntilReady(), worker.waitUntilReady()]);
      worker.run().catch(report);
    },
    wake: delays.wake,
    async close() {
      // The calls under way may still wake keys, which other servers then handle.
      closing = true;
      await worker.close();
      delays.dropAll();
      await Promise.all(sending);
      await queue.close();
    },
  };
}

/** BullMQ adds its search path to `options`, and the driver would replace both with the URL's own. */
function splitOptions(url: string): { connectionString: string; options?: string } {
  const [address, ...query] = url.split("?");
  const parameters = new URLSearchParams(query.join("?"));
  const options = parameters.get("options");
  parameters.delete("options");
  return options === null ? { connectionString: url } : { connectionString: `${address}?${parameters}`, options };
}

/** BullMQ reports an outage many times a second. */
function throttled(onError: (error: unknown) => void): (error: Error) => void {
  let quietUntil = 0;
  return (error) => {
    if (Date.now() < quietUntil) return;
    quietUntil = Date.now() + REPORT_EVERY_MS;
    // Only the message, because the driver attaches its client, with the password, to some errors.
    onError(error.message || error.name);
  };
}
