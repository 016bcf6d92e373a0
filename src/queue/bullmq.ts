import { Queue as BullQueue, createPostgresBackend, Worker } from "bullmq";
import type { Lane, Queue } from "./queue.ts";

/** A silent server's keys go to another after the lock has run out and one or two checks have seen that. */
const LOCK_MS = 10_000;
const CHECK_LOCKS_EVERY_MS = 2_000;

/** A lane that all servers on one PostgreSQL share. Its tables are in the schema `bullmq`, and hold only keys. */
export function createBullMqQueue(lane: Lane, connectionString: string, onError: (error: unknown) => void): Queue {
  const connection = {
    connectionString,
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
    (job) => lane.handler(job.name),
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
  // Only the message, because the driver hangs its client, password and all, on some errors.
  const report = (error: Error): void => onError(error.message || error.name);
  queue.on("error", report);
  worker.on("error", report);

  const sending = new Set<Promise<unknown>>();
  let closed = false;

  return {
    async start() {
      await Promise.all([queue.waitUntilReady(), worker.waitUntilReady()]);
      worker.run().catch(report);
    },
    wake(key, delayMs = 0) {
      if (closed) return;
      const deduplication = { id: key, keepLastIfActive: true, replace: true };
      const sent = queue
        .add(key, {}, { delay: Math.max(0, delayMs), deduplication, removeOnComplete: true, removeOnFail: true })
        .catch(report)
        .finally(() => sending.delete(sent));
      sending.add(sent);
    },
    // The calls under way may still wake keys, which other servers then handle.
    async close() {
      await worker.close();
      closed = true;
      await Promise.all(sending);
      await queue.close();
    },
  };
}
