import { expect, test } from "vitest";
import { duplicateEffects } from "../../src/effects/effects-for.ts";
import { marker } from "../../src/run/effect.ts";

const marked = (id: number, key = "a", from = "app") => ({ id, from, body: `Text ${id}\n\n${marker(key)}\n` });
const plain = (id: number, from = "app") => ({ id, from, body: "Text" });

test.each([
  [
    "all but the first of a marker go",
    { issue: [marked(1), marked(2, "b"), marked(3), marked(4)] },
    ["comment 3", "comment 4"],
  ],
  ["also on the pull request", { pull: [marked(1), marked(2)] }, ["comment 2"]],
  ["also in a thread", { threads: [[plain(1, "person"), marked(2), marked(3)]] }, ["reply 3"]],
  ["a thread that was opened twice goes", { threads: [[marked(1)], [marked(2)]] }, ["reply 2"]],
  ["unless someone has written in it", { threads: [[marked(1)], [marked(2), plain(3, "person")]] }, []],
  ["the issue and its pull request may share a marker", { issue: [marked(1)], pull: [marked(2)] }, []],
  [
    "a copied marker counts for nothing",
    { issue: [marked(1, "a", "person"), marked(2), marked(3, "a", "other-bot")] },
    [],
  ],
  ["comments with no marker are left alone", { issue: [plain(1), plain(2)] }, []],
])("%s", (_, { issue = [], pull = [], threads = [] }, deleted) => {
  const effects = duplicateEffects({
    issue: { comments: issue },
    pull: { comments: pull, threads: threads.map((comments) => ({ comments })) },
  });
  expect(effects.map(({ kind, commentId }) => `${kind.replace("delete-", "")} ${commentId}`)).toEqual(deleted);
});
