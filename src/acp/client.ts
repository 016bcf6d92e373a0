import { dirname } from "node:path";
import { PassThrough, Readable, Writable } from "node:stream";
import { client, ndJsonStream, PROTOCOL_VERSION, type SessionUpdate } from "@agentclientprotocol/sdk";
import pTimeout from "p-timeout";
import { z } from "zod";
import type { AgentSettings } from "../config/agent-settings.ts";
import type { CodingTask } from "../jobs/change/agent.ts";
import { AgentError } from "../jobs/context.ts";
import type { CommandResult } from "../run/command-result.ts";
import type { Program } from "../sandbox/sandbox.ts";
import { keepStart } from "../text/cut.ts";
import { quoteWord } from "../text/shell-word.ts";
import { counted } from "../text/wording.ts";
import { type Relay, toolsCommand } from "./relay.ts";

const START_WITHIN_MS = 5 * 60_000;
const MAX_OUTPUT_BYTES = 64 * 2 ** 20;
const CHECK = "Run `planfirst doctor` where planfirst runs.";

/** Gives the agent a turn, and resolves to why that ended. */
export type Prompt = (text: string) => Promise<string>;

type Start = Pick<CodingTask<unknown>, "workspace" | "services"> & {
  settings: AgentSettings;
  relay: Relay;
  timeLimitMs: number;
  signal: AbortSignal;
  onUpdate(update: SessionUpdate): void;
};

/** Runs an agent in the workspace for as long as `use` talks to it. Nothing of it is left when this settles. */
export async function withAgent<T>(start: Start, use: (prompt: Prompt) => Promise<T>): Promise<T> {
  const { settings, relay, workspace, services, timeLimitMs } = start;
  const { name, preset } = settings;
  const [input, output] = [new PassThrough(), new PassThrough()];
  const done = new AbortController();
  const signal = AbortSignal.any([start.signal, done.signal]);
  let [port, bytes] = [0, 0];

  const ran = workspace.attach({
    start(place) {
      port = place.port;
      return launchOf(settings, relay.token, place);
    },
    onOutput(chunk) {
      bytes += chunk.length;
      if (bytes <= MAX_OUTPUT_BYTES) output.write(chunk);
      else done.abort(new AgentError(`The agent "${name}" sent more than 64 MB of messages, and was ended.`));
    },
    ...{ hides: preset.hides ?? [], accept: relay.accept, timeoutMs: timeLimitMs, input, services, signal },
  });
  const ended = ran.then((result) => Promise.reject(endedTooSoon(settings, result, timeLimitMs)));

  const talked = client({ name: "planfirst" })
    .onNotification("session/update", ({ params }) => start.onUpdate(params.update))
    // The sandbox is what limits it.
    .onRequest("session/request_permission", ({ params }) => {
      const option = params.options.find(({ kind }) => kind === "allow_once") ?? params.options[0];
      return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
    })
    .connectWith(ndJsonStream(Writable.toWeb(input), Readable.toWeb(output) as ReadableStream), async (agent) => {
      const refused = (error: unknown): never => {
        const { message, data } = Object(error);
        const said = keepStart(`${message} ${JSON.stringify(data) ?? ""}`.trim(), 600);
        throw new AgentError(`The agent "${name}" reported an error: ${said}. ${CHECK}`);
      };
      async function open(): Promise<string> {
        await agent.request("initialize", { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} });
        const mcpServers = [{ name: "planfirst", ...toolsCommand(relay, port), env: [] }];
        const session = await agent.request("session/new", {
          cwd: workspace.directory,
          mcpServers,
          _meta: preset.meta,
        });
        return z.object({ sessionId: z.string() }).parse(session).sessionId;
      }
      const silent = new AgentError(`The agent "${name}" did not answer within 5 minutes of its start. ${CHECK}`);
      const sessionId = await pTimeout(open().catch(refused), { milliseconds: START_WITHIN_MS, message: silent });
      return use((text) =>
        agent
          .request("session/prompt", { sessionId, prompt: [{ type: "text", text }] })
          .then(({ stopReason }) => String(stopReason))
          .catch(refused),
      );
    });
  try {
    return await Promise.race([talked, ended]);
  } finally {
    done.abort();
    await ran.catch(() => {});
    output.end();
  }
}

function launchOf(
  { preset, model }: AgentSettings,
  key: string,
  { port, home }: Parameters<Program["start"]>[0],
): ReturnType<Program["start"]> {
  const values: Record<string, string> = { relay: `http://127.0.0.1:${port}`, key, model, home };
  const fill = (text: string): string => text.replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);
  const files = Object.entries(preset.files ?? {}).map(([path, text]) => {
    const file = `${home}/${path}`;
    return `mkdir -p ${quoteWord(dirname(file))}; printf '%s\\n' ${quoteWord(fill(text))} > ${quoteWord(file)}`;
  });
  return {
    command: [`mkdir ${quoteWord(home)}`, ...files, preset.command].join("\n"),
    env: Object.fromEntries(Object.entries(preset.env).map(([name, value]) => [name, fill(value)])),
  };
}

function endedTooSoon({ name, preset }: AgentSettings, result: CommandResult, timeLimitMs: number): AgentError {
  const problem = result.timedOut
    ? `did not finish within ${counted(timeLimitMs / 60_000, "minute")}, and was ended. If it is only slow, raise \`limits.minutes\` or \`PLANFIRST_MAX_MINUTES\`.`
    : result.exitCode === 127
      ? "is not installed where the sandbox can run it. The operator installs it, and sets `PLANFIRST_AGENT_DIR` to that folder."
      : `ended before it had finished. ${CHECK}`;
  return new AgentError(`The agent "${name}" ${problem}`, { ...result, command: preset.command });
}
