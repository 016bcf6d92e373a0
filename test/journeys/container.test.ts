import { expect, test } from "vitest";
import { containerMissing, testContainer } from "../sandbox/container-available.ts";
import { writesPlan } from "../world/script.ts";
import { aPlanInReview } from "./journey.ts";
import { aRegistry } from "./registry.ts";
import { planWith } from "./shop.ts";

const check = "node test/shout.test.js";

test("a plan is carried out in the repository's image, on what setup fetched through the proxy", async ({ skip }) => {
  skip(containerMissing !== null, containerMissing ?? "");
  const registry = await aRegistry({ "pad@1.0.0": "export default 1;" });
  const { maintainer, pull, settled } = await aPlanInReview({
    env: {
      PLANFIRST_SANDBOX: "container",
      PLANFIRST_CONTAINER_ENGINE: testContainer.engine,
      PLANFIRST_IMAGE: "localhost/planfirst-absent",
      PLANFIRST_SETUP_HOSTS: registry.host,
    },
    model: {
      planner: writesPlan(
        planWith(["Create: `src/shout.js`", "Create: `test/shout.test.js`", `Verify: \`${check}\``], {
          verification: check,
        }),
      ),
    },
    settings: `
image: ${testContainer.image}
setup: ["curl -fsS -o ~/fetched http://${registry.host}/pad"]
verify: ["grep -q 1.0.0 ~/fetched && test ! -e /var"]`,
  });

  expect((await maintainer.appComments(pull)).join()).not.toContain("is not used");
  await maintainer.approve(pull);
  await settled();

  expect(new Set(Object.values(await maintainer.verdicts(pull)))).toEqual(new Set(["success"]));
  expect(await maintainer.pull(pull)).toMatchObject({ draft: false });
});
