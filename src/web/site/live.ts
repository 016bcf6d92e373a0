import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "hono";
import { streamSSE } from "hono/streaming";
import { type Page, partsOf, titleOf } from "./layout.ts";

/** `stamp` is cheap, and changes whenever the page may have. */
export type PageSource = { stamp(): Promise<string>; render(): Promise<Page> };

const LOOK_EVERY_MS = 1_000;
/** Proxies close a connection that is silent for a minute. */
const KEEP_ALIVE_MS = 20_000;

/** A stamp for a page that is simply drawn again every so often. */
export function everyFewSeconds(seconds: number): string {
  return String(Math.floor(Date.now() / 1000 / seconds));
}

/**
 * Sends a page's changed parts until the reader leaves. It asks the store, and so sees the work of every server.
 * `find` is asked each time, and gives null once the reader may no longer see the page.
 */
export function streamPage(c: Context, find: () => Promise<PageSource | null>, stopping: AbortSignal): Response {
  // Or nginx would hold the events back.
  c.header("x-accel-buffering", "no");
  c.header("connection", "close");
  return streamSSE(c, async (stream) => {
    let sent = new Map<string, string>();
    let [stamp, sentAt] = ["", 0];
    try {
      while (!stream.aborted) {
        const source = await find();
        if (!source) return await stream.writeSSE({ event: "gone", data: "gone" });
        const latest = await source.stamp();
        if (latest !== stamp || Date.now() - sentAt > KEEP_ALIVE_MS) {
          const page = await source.render();
          const all = partsOf(page).map(([id, markup]) => [id, String(markup)] as const);
          const parts = all.map(([id, markup]) => [id, sent.get(id) === markup ? null : markup]);
          await stream.writeSSE({ data: JSON.stringify({ title: titleOf(page), parts }) });
          [sent, stamp, sentAt] = [new Map(all), latest, Date.now()];
        }
        await sleep(LOOK_EVERY_MS, null, { signal: stopping });
      }
    } catch {
      // The browser connects again, and that request reports what is wrong.
    }
  });
}
