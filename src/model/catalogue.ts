import { calcPrice, type ModelPrice, type PriceCalculation } from "@pydantic/genai-prices";
import { MIN_CONTEXT_TOKENS } from "../config/model-settings.ts";
import type { BilledUsage, Usage } from "../run/usage.ts";
import type { Endpoint } from "./connection.ts";

/** `cacheRead` and `cacheWrite` are what such a token costs, where an ordinary input token costs 1. */
export type ModelFacts = { contextTokens: number; cacheRead: number; cacheWrite: number };

const unknownModel: ModelFacts = { contextTokens: 128_000, cacheRead: 0.1, cacheWrite: 1.25 };

/** From the list that ships with `@pydantic/genai-prices`. Nothing is fetched. */
export function lookUpModel(name: string, baseUrl: string): ModelFacts {
  const found = priceOf({}, name, baseUrl);
  // No model with so small a window can do the work, so such a name is more likely a deployment's, as on Azure.
  if (!found || (found.model.context_window ?? MIN_CONTEXT_TOKENS) < MIN_CONTEXT_TOKENS) return unknownModel;

  const { input_mtok: input, cache_read_mtok: read, cache_write_mtok: write } = found.model_price;
  const relative = (price: ModelPrice[string]): number => (price ? basePrice(price) / basePrice(input || price) : 1);
  // Past the first tier the whole request costs more, so a conversation is compacted before it gets there.
  const tiers = typeof input === "object" ? input.tiers.map(({ start }) => start) : [];
  return {
    contextTokens: Math.min(found.model.context_window ?? unknownModel.contextTokens, ...tiers),
    cacheRead: relative(read),
    cacheWrite: relative(write),
  };
}

/** One reply's tokens, with what they cost. `cacheWrites` are part of the input. */
export function billed(name: string, baseUrl: string, usage: Usage, cacheWrites: number): BilledUsage {
  const { cacheRead, cacheWrite } = lookUpModel(name, baseUrl);
  const discount = Math.round(usage.cached * (1 - cacheRead) + cacheWrites * (1 - cacheWrite));
  const counts = {
    // Some servers leave the cached tokens out of their count, which the library would refuse.
    input_tokens: Math.max(usage.input, usage.cached + cacheWrites),
    cache_read_tokens: usage.cached,
    cache_write_tokens: cacheWrites,
    output_tokens: usage.output,
  };
  const dollars = priceOf(counts, name, baseUrl)?.total_price;
  return { ...usage, ...(discount !== 0 && { discount }), ...(dollars !== undefined && { dollars }) };
}

type Pricing = { isPriced: boolean; bill(usage: Usage, cacheWrites: number): BilledUsage };

/** What one model's replies cost at one provider. */
export function pricingOf(name: string, { provider, url }: Endpoint): Pricing {
  const baseUrl = url.origin + url.pathname;
  // A model on one's own machine does not cost what its namesake does at a provider.
  const isPriced = provider !== "ollama" && priceOf({}, name, baseUrl) !== null;
  return {
    isPriced,
    bill(usage, cacheWrites) {
      const { dollars, ...tokens } = billed(name, baseUrl, usage, cacheWrites);
      return isPriced ? { ...tokens, dollars } : tokens;
    },
  };
}

/** Behind a gateway of one's own only the name says whose model it is, often as in `anthropic/claude-opus-5-5`. */
function priceOf(counts: Record<string, number>, name: string, baseUrl: string): PriceCalculation | null {
  return calcPrice(counts, name, { providerApiUrl: baseUrl }) ?? calcPrice(counts, name.replace(/^.*\//, ""));
}

function basePrice(price: NonNullable<ModelPrice[string]>): number {
  return typeof price === "number" ? price : price.base;
}
