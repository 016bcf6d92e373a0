import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { aGitHub } from "../fixture.ts";

async function withHeldIssues(count: number) {
  const github = await aGitHub();
  const open = async () => {
    github.standIn.holdDeliveries();
    for (let index = 0; index < count; index++) await github.maintainer.issues.create({ ...github.repo, title: index });
    await github.standIn.settled();
  };
  await open();
  const arrived = () => github.receiver.received.splice(0).map(({ body }) => Number(JSON.parse(body).issue.title));
  return { ...github, open, arrived };
}

test("a delivery is signed, and the app gets its own events", async () => {
  const { standIn, receiver, repo, app } = await aGitHub();
  await app.issues.create({ ...repo, title: "Ünïcode" });
  await standIn.settled();
  const [{ headers, body }] = receiver.received;
  const [delivery] = standIn.deliveries;
  const signature = createHmac("sha256", standIn.env.WEBHOOK_SECRET).update(body).digest("hex");
  expect(headers).toMatchObject({
    "x-github-event": "issues",
    "x-github-delivery": delivery.guid,
    "x-hub-signature-256": `sha256=${signature}`,
  });
  expect(delivery).toMatchObject({ status: 200, payload: { sender: { login: "planfirst[bot]", type: "Bot" } } });
});

test("a refused connection is a failed delivery, and is not tried again", async () => {
  const { standIn, receiver } = await aGitHub();
  receiver.server.close();
  await standIn.install();
  expect(standIn.deliveries).toMatchObject([{ event: "installation", status: "failed" }]);
});

test("held deliveries wait, and can be released reversed and doubled", async () => {
  const { standIn, arrived } = await withHeldIssues(2);
  expect(arrived()).toEqual([]);
  await standIn.releaseDeliveries({ order: "reversed", duplicate: true });
  expect(arrived()).toEqual([1, 1, 0, 0]);
  expect(new Set(standIn.deliveries.map(({ guid }) => guid)).size).toBe(2);
});

test("one seed always gives one shuffle", async () => {
  const { standIn, arrived, open } = await withHeldIssues(5);
  await standIn.releaseDeliveries({ order: { seed: 1 } });
  const shuffled = arrived();
  expect(shuffled).not.toEqual([0, 1, 2, 3, 4]);
  expect(shuffled.toSorted()).toEqual([0, 1, 2, 3, 4]);
  await open();
  await standIn.releaseDeliveries({ order: { seed: 1 } });
  expect(arrived()).toEqual(shuffled);
});

test("a concurrent release sends each delivery without waiting for an answer to the last", async () => {
  const { standIn, receiver } = await withHeldIssues(3);
  const unanswered = [];
  receiver.server.removeAllListeners("request").on("request", (_, response) => {
    if (unanswered.push(response) === 3) for (const waiting of unanswered) waiting.writeHead(202).end();
  });
  await standIn.releaseDeliveries({ concurrent: true });
  expect(standIn.deliveries.map(({ status }) => status)).toEqual([202, 202, 202]);
});

test("a dropped delivery arrives only when all are redelivered, with its GUID", async () => {
  const { standIn, arrived } = await withHeldIssues(2);
  await standIn.releaseDeliveries({ drop: ({ payload }) => payload.issue.title === "0" });
  expect(arrived()).toEqual([1]);
  const guids = standIn.deliveries.map(({ guid }) => guid);
  await standIn.redeliverAll();
  expect(arrived()).toEqual([0, 1]);
  expect(standIn.deliveries.map(({ guid }) => guid)).toEqual([...guids, ...guids]);
});
