import { createHmac, randomUUID } from "node:crypto";
import http from "node:http";
import https from "node:https";
import PQueue from "p-queue";
import { APP } from "../state.ts";

export type Delivery = {
  event: string;
  action: string | undefined;
  guid: string;
  payload: Record<string, unknown>;
  /** The receiver's HTTP status. `failed` is a refused or broken connection, or no answer in time. */
  status: number | "pending" | "failed" | "dropped";
};

/** A try at sending a delivery, as GitHub's log has it. A dropped delivery has none. */
export type Attempt = { id: bigint; at: number; redelivery: boolean; delivery: Delivery };

export type Release = {
  /** `{ seed }` shuffles, the same way for the same seed. */
  order?: "reversed" | { seed: number };
  /** Sends each delivery twice, with one GUID. */
  duplicate?: boolean;
  /** Sends all at once instead of one after another. */
  concurrent?: boolean;
  /** Loses all deliveries, or those that the function picks. */
  drop?: boolean | ((delivery: Delivery) => boolean);
};

export type Deliveries = {
  log: Delivery[];
  /** In the order in which they ended. */
  attempts: Attempt[];
  add(event: string, payload: object): Delivery;
  redeliver(delivery: Delivery): void;
  hold(): void;
  release(how?: Release): Promise<void>;
  redeliverAll(): Promise<void>;
  settled(): Promise<void>;
  close(): Promise<void>;
};

const ANSWER_WITHIN_MS = 10_000;

/** GitHub's are above 2^53, where a JavaScript number loses digits. */
const FIRST_ATTEMPT_ID = 3_800_000_000_000_000_001n;

export function createDeliveries(address: () => URL, secret: string): Deliveries {
  const log: Delivery[] = [];
  const attempts: Attempt[] = [];
  const sent = new Set<string>();
  const queue = new PQueue({ concurrency: 1 });
  const inFlight = new Set<http.ClientRequest>();
  let held: Delivery[] | undefined;
  let closed = false;

  async function send(delivery: Delivery): Promise<void> {
    if (closed) return;
    // GitHub writes the hex digits of an escape in upper case, and signs those bytes.
    const body = JSON.stringify(delivery.payload).replace(/\\(?:u(\w{4})|.)/g, (all, hex) =>
      hex ? `\\u${hex.toUpperCase()}` : all,
    );
    const headers = headersFor(delivery, body, secret);
    const url = address();
    const client = url.protocol === "https:" ? https : http;
    const request = client.request(url, { method: "POST", headers, agent: false, timeout: ANSWER_WITHIN_MS });
    inFlight.add(request);
    delivery.status = await new Promise((resolve) => {
      request.on("response", (response) => resolve(response.resume().statusCode ?? "failed"));
      request.on("timeout", () => request.destroy());
      request.on("error", () => resolve("failed"));
      request.end(body);
    });
    inFlight.delete(request);
    const id = FIRST_ATTEMPT_ID + BigInt(attempts.length);
    attempts.push({ id, at: Date.now(), redelivery: sent.has(delivery.guid), delivery });
    sent.add(delivery.guid);
  }

  function enqueue(delivery: Delivery): Delivery {
    if (held) held.push(delivery);
    else void queue.add(() => send(delivery));
    return delivery;
  }

  function record(delivery: Omit<Delivery, "status">): Delivery {
    const entry: Delivery = { ...delivery, status: "pending" };
    log.push(entry);
    return entry;
  }

  return {
    log,
    attempts,
    redeliver: (delivery) => void enqueue(record(delivery)),
    add(event, live) {
      const payload = JSON.parse(JSON.stringify(live));
      return enqueue(record({ event, action: payload.action, guid: randomUUID(), payload }));
    },
    hold() {
      held ??= [];
    },
    release({ order, duplicate, concurrent, drop } = {}) {
      const waiting = held ?? [];
      held = undefined;
      for (const delivery of waiting) {
        if (typeof drop === "function" ? drop(delivery) : drop) delivery.status = "dropped";
      }
      const kept = waiting.filter(({ status }) => status !== "dropped");
      const batch = reorder(duplicate ? kept.flatMap((delivery) => [delivery, record(delivery)]) : kept, order);
      if (concurrent) void queue.add(() => Promise.all(batch.map(send)));
      else batch.forEach(enqueue);
      return queue.onIdle();
    },
    redeliverAll() {
      const distinct = new Map(log.map((delivery) => [delivery.guid, delivery]));
      for (const delivery of distinct.values()) enqueue(record(delivery));
      return queue.onIdle();
    },
    settled: () => queue.onIdle(),
    close() {
      closed = true;
      for (const request of inFlight) request.destroy();
      return queue.onIdle();
    },
  };
}

function headersFor({ event, guid }: Delivery, body: string, secret: string): Record<string, string> {
  const sign = (hash: string) => `${hash}=${createHmac(hash, secret).update(body).digest("hex")}`;
  return {
    "content-type": "application/json",
    "user-agent": "GitHub-Hookshot/stand-in",
    "x-github-event": event,
    "x-github-delivery": guid,
    "x-github-hook-id": "1",
    "x-github-hook-installation-target-id": String(APP.id),
    "x-github-hook-installation-target-type": "integration",
    "x-hub-signature": sign("sha1"),
    "x-hub-signature-256": sign("sha256"),
  };
}

function reorder(batch: Delivery[], order: Release["order"]): Delivery[] {
  if (!order) return batch;
  if (order === "reversed") return batch.toReversed();
  const rank = (index: number) => createHmac("sha1", String(order.seed)).update(String(index)).digest().readUInt32BE();
  return batch
    .map((delivery, index) => ({ delivery, rank: rank(index) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ delivery }) => delivery);
}
