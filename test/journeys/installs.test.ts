import { expect, test } from "vitest";
import { bubblewrapMissing } from "../sandbox/bubblewrap-available.ts";
import { taskOf, writesPlan } from "../world/script.ts";
import { creates, planWithTasks } from "./implementing.ts";
import { aPlanInReview } from "./journey.ts";
import { aRegistry } from "./registry.ts";
import { does, run, write } from "./shop.ts";

test.skipIf(bubblewrapMissing)(
  "preflight's install serves five tasks and every clean checkout, though each task breaks its copy",
  async () => {
    const names = ["T1", "T2", "T3", "T4", "T5"];
    const registry = await aRegistry({ "pad@1.0.0": "export default 1;\n" });
    const { maintainer, pull, settled, conversations } = await aPlanInReview({
      files: registry.projectUsing("pad", "1.0.0"),
      env: { PLANFIRST_SETUP_HOSTS: registry.host },
      model: {
        planner: writesPlan(planWithTasks(...names.map(creates))),
        implementer: (conversation) =>
          does([
            run("echo 'throw 1' > node_modules/pad/index.js"),
            write(`src/${taskOf(conversation)}.js`, 'import "pad";\n'),
          ])(conversation),
      },
    });
    expect(registry.state.downloads).toBe(1);

    await maintainer.approve(pull);
    await settled();
    expect((await maintainer.verdicts(pull)).planfirst).toBe("success");
    expect(conversations("implementer")).toHaveLength(5);
    expect(registry.state.downloads === 1).toBe(true);
  },
);
