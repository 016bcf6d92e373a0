import { appRequests, inWorld, plan, timeUntil } from "../scene.ts";
import { tenfold } from "../tenfold.ts";
import { cpuMs, peakMb } from "../usage.ts";

/** One review, each of whose comments opens a thread and gets a reply. */
export function comments(main: string) {
  return tenfold(500, "review comments", (count) =>
    inWorld({ main }, async (world) => {
      const { maintainer } = world;
      const { pid } = world.server();
      const { pull } = await plan(world);
      const { path } = await maintainer.plan(pull);
      const remarks = Array.from({ length: count }, (_, index) => ({
        path,
        line: 1 + (index % 50),
        body: `Does this cover case ${index}?`,
      }));
      const review = { ...maintainer.at, pull_number: pull, event: "COMMENT", comments: remarks } as const;

      const before = { requests: appRequests(world).length, cpu: cpuMs(pid) };
      const replies = ({ route }) => route.endsWith("/replies");
      const ms = await timeUntil(world, replies, () => maintainer.octokit.rest.pulls.createReview(review), count);
      await world.settled();
      return [
        { what: "review to last reply", unit: "s", value: ms / 1000, growth: 10 },
        { what: "server's CPU time", unit: "s", value: (cpuMs(pid) - before.cpu) / 1000, growth: 10 },
        { what: "requests", unit: "", value: appRequests(world).length - before.requests, growth: 10 },
        { what: "peak memory", unit: "MB", value: peakMb(pid), growth: 1 },
      ];
    }),
  );
}
