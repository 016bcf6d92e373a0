/** How to start one coding agent. In `env` and `files`, `{relay}`, `{key}`, `{model}` and `{home}` are filled in. */
export type AgentPreset = {
  command: string;
  /** Its maker's API, for an agent with a key of its own. */
  baseUrl: string;
  env: Record<string, string>;
  /** By their paths in `{home}`, which is new for each start. */
  files?: Record<string, string>;
  /** Folders of the checkout whose settings could make it run commands, and that it cannot be told to ignore. */
  hides?: string[];
  /** The `_meta` of `session/new`. */
  meta?: Record<string, unknown>;
};

const openAi = "https://api.openai.com/v1";

// The assignment holds the base's rules, so each is told not to read the checkout's. Gemini has no switch for that.
export const agentPresets = {
  claude: {
    command: "claude-agent-acp",
    baseUrl: "https://api.anthropic.com/v1",
    env: {
      ANTHROPIC_BASE_URL: "{relay}",
      ANTHROPIC_API_KEY: "{key}",
      ANTHROPIC_MODEL: "{model}",
      CLAUDE_CONFIG_DIR: "{home}",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
    },
    hides: [".claude"],
    meta: { claudeCode: { options: { settingSources: [], disallowedTools: ["WebSearch", "WebFetch"] } } },
  },
  codex: {
    command: "codex-acp",
    baseUrl: openAi,
    // Its own sandbox cannot start inside ours, and it then writes nothing.
    env: { CODEX_HOME: "{home}", RELAY_KEY: "{key}", INITIAL_AGENT_MODE: "agent-full-access", NO_BROWSER: "1" },
    files: {
      "config.toml": `model = "{model}"
model_provider = "relay"
model_providers.relay = { name = "relay", base_url = "{relay}/v1", env_key = "RELAY_KEY", wire_api = "responses" }
project_doc_max_bytes = 0
web_search = "disabled"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = { plugins = false, remote_plugin = false, apps = false }`,
    },
    hides: [".codex"],
  },
  gemini: {
    command: "gemini --acp",
    baseUrl: "https://generativelanguage.googleapis.com/v1beta",
    env: {
      GOOGLE_GEMINI_BASE_URL: "{relay}",
      GEMINI_API_KEY: "{key}",
      GEMINI_MODEL: "{model}",
      GEMINI_CLI_HOME: "{home}",
      // Otherwise it drops the app's tools.
      GEMINI_CLI_TRUST_WORKSPACE: "true",
    },
    files: {
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        advanced: { ignoreLocalEnv: true },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
      }),
    },
    hides: [".gemini"],
  },
  opencode: {
    command: "opencode acp",
    baseUrl: openAi,
    env: {
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        model: "relay/{model}",
        small_model: "relay/{model}",
        permission: "allow",
        share: "disabled",
        provider: {
          relay: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: "{relay}/v1", apiKey: "{key}" },
            models: { "{model}": { limit: { context: 128_000, output: 16_000 } } },
          },
        },
      }),
      OPENCODE_DISABLE_PROJECT_CONFIG: "1",
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    },
    hides: [".opencode"],
  },
  acp: {
    command: "",
    baseUrl: openAi,
    env: {
      OPENAI_BASE_URL: "{relay}/v1",
      OPENAI_API_KEY: "{key}",
      ANTHROPIC_BASE_URL: "{relay}",
      ANTHROPIC_API_KEY: "{key}",
      GOOGLE_GEMINI_BASE_URL: "{relay}",
      GEMINI_API_KEY: "{key}",
      PLANFIRST_AGENT_MODEL: "{model}",
    },
    hides: [".claude", ".codex", ".gemini", ".opencode"],
  },
} satisfies Record<string, AgentPreset>;
