import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { workOverAcp } from "../../src/acp/agent.ts";
import { defineTool } from "../../src/agent/tool.ts";
import { toEndpoint } from "../../src/model/connection.ts";
import { Secrets } from "../../src/text/secrets.ts";
import { serveOnLoopback } from "../world/loopback.ts";

const finish = defineTool({ name: "finish", description: "", input: z.object({}), run: async () => ({ finish: 1 }) });

async function callFinish(port: number, key: string) {
  const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "finish", arguments: {} } };
  const tools = connect(port, "127.0.0.1");
  tools.write(`CONNECT ${key}:1 HTTP/1.1\r\n\r\n${JSON.stringify(call)}\n`);
  await once(tools, "data");
}

test.each([
  ["has finished", callFinish, { kind: "finished", outcome: 1 }],
  ["was stopped", async (_port, _key, stop) => stop.abort("stopped"), "stopped"],
])("an agent that %s and is slow to die gets no further call of the model", async (_, end, outcome) => {
  const paidFor = [];
  const provider = await serveOnLoopback((request, response) => {
    paidFor.push(request.url);
    response.end("{}");
  });
  const endpoint = toEndpoint("none", `${provider}/v1`);
  const stop = new AbortController();
  let onModelCall: () => void;

  async function attach({ start, accept, signal }) {
    const bridge = createServer(accept).listen(0, "127.0.0.1");
    await once(bridge, "listening");
    onTestFinished(() => void bridge.close());
    const { port } = bridge.address();
    const { KEY } = start({ port, home: "/home" }).env;
    await end(port, KEY, stop);
    const request = { method: "POST", headers: { authorization: KEY }, body: JSON.stringify({ model: "m" }) };
    fetch(`http://127.0.0.1:${port}/v1/responses`, request).catch(() => {});
    await new Promise((resolve) => (onModelCall = resolve));
    throw signal.reason;
  }
  const working = workOverAcp(
    { name: "slow", model: "m", preset: { command: "slow", env: { KEY: "{key}" } } },
    { endpoint, secrets: new Secrets(), hasOwnKey: false },
    { signal: stop.signal, progress: { async save() {} }, checkBudgets: async () => onModelCall(), async spend() {} },
    { workspace: { attach }, tools: [finish] },
  );

  expect(await working.catch((reason) => reason)).toEqual(outcome);
  expect(paidFor).toEqual([]);
});
