import { expect, test, vi } from "vitest";
import { groupCommit } from "../../src/store/deliveries.ts";
import { gate } from "../world/until.ts";

const areEven = async (items: number[]) => items.map((item) => item % 2 === 0);

test("the callers of one turn share a commit, of at most 500", async () => {
  const commit = vi.fn(areEven);
  const items = Array.from({ length: 501 }, (_, index) => index);

  expect(await Promise.all(items.map(groupCommit(commit)))).toEqual(await areEven(items));
  expect(commit.mock.calls).toEqual([[items.slice(0, 500)], [[500]]]);
});

test("a commit that waits holds up its own callers and no later ones", async () => {
  const held = gate();
  const add = groupCommit<number>(async (items) => {
    if (items.includes(0)) await held.pass();
    return areEven(items);
  });
  const answered = vi.fn();
  const first = add(0).then(answered);
  await held.reached;

  expect(await add(1)).toBe(false);
  expect(answered).not.toHaveBeenCalled();
  held.open();
  await first;
  expect(answered).toHaveBeenCalledWith(true);
});

test("a commit that fails fails all of its callers and no later ones", async () => {
  const add = groupCommit(vi.fn(areEven).mockRejectedValueOnce(new Error("The disk is full.")));

  expect(await Promise.allSettled([add(1), add(2)])).toMatchObject([{ status: "rejected" }, { status: "rejected" }]);
  expect(await add(2)).toBe(true);
});
