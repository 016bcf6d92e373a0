import { createHmac, randomUUID } from "node:crypto";
import type { Delivery } from "../../../test/stand-in/stand-in.ts";
import type { World } from "../../../test/world/world.ts";
import type { Figure } from "../figure.ts";
import { appRequests, implement, inWorld, plan } from "../scene.ts";

/**
 * Everything from the server's start to the finished run counts, tokens and git's own requests too. The app's own
 * events are then sent once more to the server at rest, where any request can only be their doing.
 */
export function requests(main: string) {
  return inWorld({ main }, async (world): Promise<Figure[]> => {
    const { github } = world;
    await implement(world, (await plan(world)).pull);
    await world.settled();
    const made = appRequests(world);
    const writes = made.filter(({ write }) => write).length;

    const own = github.deliveries.filter(({ payload }) => payload.sender?.login === `${github.appSlug}[bot]`);
    if (own.length === 0) throw new Error("The app got none of its own events.");
    for (const delivery of own) await sendAsNew(world, delivery);
    await world.settled();
    const caused = appRequests(world).length - made.length;

    return [
      { what: "Writes in a three-task run", unit: "", value: writes, limit: { atMost: 80 } },
      { what: "Reads in that run", unit: "", value: made.length - writes, limit: { atMost: 150 } },
      { what: "Requests for the app's own events", unit: "", value: caused, limit: { atMost: 0 } },
    ];
  });
}

/** Under a new id, so that it is not dropped as a repeat. */
async function sendAsNew({ url, settings }: World, { event, payload }: Delivery) {
  const body = JSON.stringify(payload);
  const headers = {
    "content-type": "application/json",
    "x-github-event": event,
    "x-github-delivery": randomUUID(),
    "x-hub-signature-256": `sha256=${createHmac("sha256", settings.WEBHOOK_SECRET).update(body).digest("hex")}`,
  };
  const response = await fetch(`${url}/api/github/webhooks`, { method: "POST", headers, body });
  if (!response.ok) throw new Error(`The server answered a webhook with ${await response.text()}`);
}
