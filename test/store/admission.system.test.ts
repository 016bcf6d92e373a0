import { expect, test } from "vitest";
import { issueKey } from "../../src/run/issue.ts";
import { planning } from "../run/facts.ts";
import { delivery, issue, onBothStores } from "./stores.ts";

onBothStores((open) => {
  test("runs that begin at once stay within their repository's limit", async () => {
    const store = await open();
    const refs = [...[1, 2, 3, 4, 5, 6, 7, 8].map((number) => ({ ...issue, number })), { ...issue, repositoryId: 2 }];
    const passes = [];
    for (const ref of refs) {
      await store.deliveries.add(ref, delivery("label"));
      passes.push((await store.issues.begin(issueKey(ref))).held);
    }

    const saved = await Promise.all(
      passes.map((pass, index) => pass.saveNewRun({ ...planning(), ref: refs[index] }, 3)),
    );

    expect(saved.filter(Boolean)).toHaveLength(4);
    expect(await store.issues.liveRuns(1)).toHaveLength(3);
  });

  test("one server asks for a failed webhook again, and none for one that is stored", async () => {
    const [one, other] = [(await open()).deliveries, (await open()).deliveries];
    await one.add(issue, delivery("stored"));
    expect(await other.claimRedelivery("stored", "1")).toBe("not-needed");

    expect((await Promise.all([one, other].map((each) => each.claimRedelivery("lost", "2")))).sort()).toEqual([
      "granted",
      "not-needed",
    ]);
    await one.releaseRedelivery("lost", "2");
    expect(await other.claimRedelivery("lost", "2")).toBe("granted");

    const afterFurtherFailures = [];
    for (const attempt of "345") afterFurtherFailures.push(await one.claimRedelivery("lost", attempt));
    expect(afterFurtherFailures).toEqual(["granted", "granted", "used-up"]);
    expect(await one.add(issue, delivery("lost"))).toBe(true);
  });
});
