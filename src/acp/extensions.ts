import type { ModelSettings } from "../config/model-settings.ts";
import type { Extensions } from "../jobs/context.ts";
import { endpointOf, toEndpoint } from "../model/connection.ts";
import type { Secrets } from "../text/secrets.ts";

/** Starts nothing yet. The SDKs are imported on use, because they are slow to load and most servers never need them. */
export function createExtensions(settings: ModelSettings, secrets: Secrets): Extensions {
  const { agent, mcpServers = {} } = settings;
  return {
    agent: agent && {
      name: `${agent.name} over ACP`,
      hides: agent.preset.hides,
      async work(session, task) {
        const own = agent.provider;
        const endpoint = own ? toEndpoint(own.apiKey, own.baseUrl) : endpointOf(settings);
        const { workOverAcp } = await import("./agent.ts");
        return workOverAcp(agent, { endpoint, secrets, hasOwnKey: own !== undefined }, session, task);
      },
    },
    async openTools(role, signal, warn) {
      const wanted = Object.entries(mcpServers)
        .map(([name, server]) => ({ name, server, allowed: server[role] }))
        .filter(({ allowed }) => allowed.length > 0);
      const opened = await Promise.all(
        wanted.map(async (each) => (await import("./mcp-tools.ts")).openServer(each, secrets, signal, warn)),
      );
      return {
        tools: opened.flatMap(({ tools }) => tools),
        close: () => Promise.allSettled(opened.map(({ close }) => close())),
      };
    },
  };
}
