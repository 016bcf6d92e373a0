import { ModelError } from "./model.ts";

/** The servers that need more than the common protocol. */
export type Provider = "openai" | "azure" | "anthropic" | "ollama" | "other";

export type Endpoint = { provider: Provider; url: URL };

const hosts: [RegExp, Provider][] = [
  [/(^|\.)api\.openai\.com$/, "openai"],
  [/\.(openai|cognitiveservices|services\.ai|api\.cognitive)\.(azure|microsoft)\.(com|us|cn)$/, "azure"],
  [/^api\.anthropic\.com$/, "anthropic"],
  [/:11434$/, "ollama"],
];

/** Throws a `ModelError` that does not quote the URL, since it may hold a secret. */
export function toEndpoint(baseUrl = "https://api.openai.com/v1"): Endpoint {
  const url = parse(baseUrl);
  const provider = hosts.find(([host]) => host.test(url.host))?.[1] ?? "other";
  // Providers' consoles show the address of an operation, and people paste all of it.
  url.pathname = url.pathname.replace(/(\/chat\/completions|\/responses)?\/*$/, "");
  if (provider === "azure") {
    // Every resource serves this path, with the deployment's name as the model. It takes no dated version.
    url.pathname = "/openai/v1";
    url.searchParams.delete("api-version");
  } else if (provider !== "other" && url.pathname === "/") {
    url.pathname = "/v1";
  }
  return { provider, url };
}

function parse(baseUrl: string): URL {
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : null;
  if (!url || !["http:", "https:"].includes(url.protocol)) {
    throw new ModelError("unreachable", "OPENAI_BASE_URL is not a URL. Write it like https://api.openai.com/v1.");
  }
  if (url.username || url.password) {
    throw new ModelError(
      "unreachable",
      "OPENAI_BASE_URL holds a user name or password, which cannot be sent beside the API key. Remove it, and set OPENAI_API_KEY.",
    );
  }
  return url;
}
