import { text as readText } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { modelOf } from "../scripted-model/model-of.ts";
import { call, say } from "../scripted-model/replies.ts";
import { serveOnLoopback } from "../world/loopback.ts";
import { anAgent, aProbe, finish, inTurn, probe } from "./harness.ts";

/** Runs a conversation through a relay, and gives the body of each request as it crossed the wire. */
async function bodiesOf(api, script, tools, work = {}) {
  const { server, session, run } = await anAgent(script);
  const bodies: string[] = [];
  const relay = await serveOnLoopback(async (request, response) => {
    const body = await readText(request);
    bodies.push(body);
    const headers = { authorization: request.headers.authorization, "content-type": "application/json" };
    const answer = await fetch(new URL(request.url, server.baseUrl), { method: "POST", headers, body });
    response.writeHead(answer.status, { "content-type": "application/json" }).end(await answer.text());
  });
  const baseUrl = `${relay}/v1`;
  session.model = modelOf({ ...server, baseUrl }, { api, contextTokens: 16_000 });
  expect((await run(tools, work)).kind).toBe("finished");
  return bodies;
}

function sharedStart(a: string, b: string) {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

describe.each(["chat", "responses"])("on the %s API", (api) => {
  test("each request extends the one before byte for byte, through nudges, mistakes, rules and warnings", async () => {
    const script = inTurn([probe("😀"), probe("b")], say("Hmm"), call("probe", "{"), probe("c"), finish);
    const bodies = await bodiesOf(api, script, aProbe().tools, { maxSteps: 5, afterCalls: async () => "Rules." });

    const unshared = bodies.slice(1).map((body, index) => bodies[index].slice(sharedStart(bodies[index], body)));
    expect(unshared).toEqual(["]}", "]}", "]}", "]}"]);
  });

  test.each([
    ["results", "", "x".repeat(2_000)],
    ["calls", "x".repeat(2_000), ""],
  ])("nine tenths of 30 steps' bytes repeat a prefix, though %s fill the context", async (_, sent, received) => {
    let step = 0;
    const script = () => (++step < 30 ? probe(`${step}${sent}`) : finish);
    const work = { maxSteps: 80, system: "Rules. ".repeat(500) };
    const bodies = await bodiesOf(api, script, aProbe(() => `Page ${received}`).tools, work);

    const repeated = bodies.slice(1).reduce((sum, body, index) => sum + sharedStart(bodies[index], body), 0);
    expect(bodies).toHaveLength(30);
    expect(bodies.at(-1)).toContain("were cleared");
    expect(repeated / bodies.join("").length).toBeGreaterThanOrEqual(0.9);
  });
});
