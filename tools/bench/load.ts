import { createHmac, randomUUID } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { json } from "node:stream/consumers";

// The load generator: a process of its own, which reads a `Load` on its input and prints an `Answered`.
// Bodies are signed beforehand and sent on bare sockets, so it takes little of the machine from the server.

export type Load = { port: number; secret: string; event: string; bodies: string[]; connections: number; ms: number };

export type Answered = { acknowledged: string[]; refused: number; latenciesMs: number[]; ms: number };

const { port, secret, event, bodies, connections, ms } = (await json(process.stdin)) as Load;

const requests = bodies.map((body) => {
  const lines = [
    "host: 127.0.0.1",
    "content-type: application/json",
    `content-length: ${Buffer.byteLength(body)}`,
    `x-github-event: ${event}`,
    `x-hub-signature-256: sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
  ];
  return Buffer.from([...lines, "", body].join("\r\n"));
});

const answered: Answered = { acknowledged: [], refused: 0, latenciesMs: [], ms: 0 };
const began = performance.now();
let sent = 0;

/** One webhook after another, each as soon as the last is answered. */
async function keepSending() {
  const socket = connect({ port, host: "127.0.0.1", noDelay: true }).setEncoding("latin1");
  await once(socket, "connect");
  const chunks = socket[Symbol.asyncIterator]();
  do {
    const id = randomUUID();
    const sentAt = performance.now();
    const start = Buffer.from(`POST /api/github/webhooks HTTP/1.1\r\nx-github-delivery: ${id}\r\n`);
    socket.write(Buffer.concat([start, requests[sent++ % requests.length]]));
    const reply = await readReply(chunks);
    answered.latenciesMs.push(performance.now() - sentAt);
    if (reply.startsWith("HTTP/1.1 200")) answered.acknowledged.push(id);
    else answered.refused++;
  } while (performance.now() - began < ms);
  socket.destroy();
}

async function readReply(chunks: AsyncIterator<string>) {
  let reply = "";
  while (!isWhole(reply)) {
    const { done, value } = await chunks.next();
    if (done) throw new Error("The server closed a connection.");
    reply += value;
  }
  return reply;
}

function isWhole(reply: string) {
  const bodyAt = reply.indexOf("\r\n\r\n") + 4;
  const length = /^content-length: (\d+)/im.exec(reply)?.[1];
  return bodyAt >= 4 && (length ? reply.length >= bodyAt + Number(length) : reply.endsWith("\r\n0\r\n\r\n"));
}

await Promise.all(Array.from({ length: connections }, keepSending));
console.log(JSON.stringify({ ...answered, ms: performance.now() - began }));
