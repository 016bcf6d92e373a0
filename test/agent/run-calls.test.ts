import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { exploreTool } from "../../src/agent/tools/common.ts";
import { readingTools, writingTools } from "../../src/agent/tools/file-tools.ts";
import { call, say } from "../scripted-model/replies.ts";
import { gate } from "../world/until.ts";
import { anAgent, finish, inTurn, memoryFiles } from "./harness.ts";

const read = (path: string) => call("read_file", { path });

/** Files whose reads wait for `before`, and are logged as they begin and end. */
function slowFiles(texts, before: (path: string) => unknown = () => nextTurn()) {
  const files = memoryFiles(texts);
  const events: string[] = [];
  async function slowRead(path: string) {
    events.push(`+${path}`);
    await before(path);
    events.push(`-${path}`);
    return files.read(path);
  }
  return { events, tools: [...readingTools({ ...files, read: slowRead }), ...writingTools(files)] };
}

test("consecutive reads overlap, and their results keep the order of the calls", async () => {
  const first = gate();
  const { tools, events } = slowFiles({ a: "A", b: "B" }, (path) =>
    path === "a" ? first.pass() : void nextTurn().then(first.open),
  );
  const calls = [read("a"), call("list_files", {}), call("search", { pattern: "B" }), read("b")];
  const { run, requests } = await anAgent(inTurn(calls, finish));
  await run(tools);
  expect(events).toEqual(["+a", "+b", "-b", "-a"]);
  expect(requests[1].results).toEqual(["1\tA", "a\nb", "b:1: B", "1\tB"]);
});

test("a read sees the writes before it, and none after", async () => {
  const write = call("write_file", { path: "a", content: "new" });
  const { run, requests } = await anAgent(inTurn([read("a"), write, read("a")], finish));
  await run(slowFiles({ a: "old" }).tools);
  expect(requests[1].results).toEqual(["1\told", "Wrote a.", "1\tnew"]);
});

test("no more than eight run at once", async () => {
  const { tools, events } = slowFiles({});
  const { run } = await anAgent(inTurn([..."abcdefghij"].map(read), finish));
  await run(tools);
  expect(events.map((event) => event[0]).join("")).toBe("++++++++--------++--");
});

test("a read that throws ends the work only when the others are over", async () => {
  const broken = new Error("broken");
  const { tools, events } = slowFiles({}, (path) => (path === "a" ? Promise.reject(broken) : nextTurn()));
  const { run } = await anAgent(inTurn([read("a"), read("b")]));
  await expect(run(tools)).rejects.toBe(broken);
  expect(events).toEqual(["+a", "+b", "-b"]);
});

test("a repeated read is refused among others too, unless one before it brought something new", async () => {
  const { run, requests } = await anAgent(inTurn(read("a"), read("a"), [read("a"), read("b"), read("a")], finish));
  await run(slowFiles({ a: "A", b: "B" }).tools);
  expect(requests[3].results).toEqual([expect.stringContaining("same result twice"), "1\tB", "1\tA"]);
});

test("helpers work side by side, and the transcript tells them apart", async () => {
  const first = gate();
  const parent = inTurn([call("explore", { question: "One?" }), call("explore", { question: "Two?" })], finish);
  const { run, session, requests, transcript } = await anAgent(async (asked) => {
    if (asked.assignment === "Do it") return parent(asked);
    await (asked.assignment === "One?" ? first.pass() : first.open());
    return say(`Answer to ${asked.assignment}`);
  });
  await run([exploreTool(session, [])]);

  expect(requests.at(-1).results).toEqual(["Answer to One?", "Answer to Two?"]);
  const second = transcript.filter(({ helper }) => helper === 2);
  expect(second.map(({ kind }) => kind)).toEqual(["system", "user", "reply"]);
  expect(second.at(-1).text).toBe("Answer to Two?");
});
