import { join } from "node:path";

/** The settings that make our own small ACP agent the implementer. */
export const smallAgent = {
  PLANFIRST_AGENT: "acp",
  PLANFIRST_AGENT_COMMAND: "small-agent",
  PLANFIRST_AGENT_DIR: join(import.meta.dirname, "installed"),
};
