import * as sample from "../../../test/journeys/sample.ts";
import { call } from "../../../test/scripted-model/replies.ts";
import { planOf, solves, submits } from "../project.ts";
import { implement, inWorld, plan } from "../scene.ts";
import { tenfold } from "../tenfold.ts";
import { peakMb } from "../usage.ts";

/** The model runs a noisy command, and so do preflight and the last verification. */
export function output(main: string) {
  const model = {
    planner: submits(planOf(1).replace("node test/greet.test.js", "sh test/noisy.sh")),
    implementer: (conversation) => [call("run", { command: "sh test/noisy.sh" }), ...solves(conversation)],
  };

  return tenfold(100, "MB of output", (megabytes) => {
    const noisy = `yes 'ok - one more test has passed' | head -c ${megabytes * 1e6}\nnode test/greet.test.js\n`;
    return inWorld({ main, files: { ...sample.files, "test/noisy.sh": noisy }, model }, async (world) => {
      const ms = await implement(world, (await plan(world)).pull);
      return [
        { what: "approval to ready", unit: "s", value: ms / 1000, growth: 10 },
        { what: "peak memory", unit: "MB", value: peakMb(world.server().pid), growth: 1 },
      ];
    });
  });
}
