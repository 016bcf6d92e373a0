import { settingsPath } from "../config/settings.ts";
import { JobFault } from "../jobs/context.ts";
import type { Model } from "../model/model.ts";
import type { Order } from "../run/job.ts";
import { figure, money } from "../text/wording.ts";
import type { Ports } from "./ports.ts";

/** Stored spending is looked at before every call of the model, so the limits hold across jobs, servers and restarts. */
export async function checkBudgets(
  { store, limits }: Ports,
  order: Order,
  model: Pick<Model, "name" | "isPriced">,
): Promise<void> {
  function limitOf(unit: "tokens" | "dollars"): { most: number; setting: string } {
    const [own, operators] = [order.settings.limits[unit] ?? Infinity, limits[unit] ?? Infinity];
    return own < operators
      ? { most: own, setting: `\`limits.${unit}\` in \`${settingsPath}\`` }
      : { most: operators, setting: `\`PLANFIRST_MAX_${unit.toUpperCase()}\` where planfirst runs` };
  }
  const [tokens, dollars] = [limitOf("tokens"), limitOf("dollars")];

  if ((await store.spending.ofRun(order)) >= tokens.most) {
    throw new JobFault(`This run has used its budget of ${figure(tokens.most)} tokens. Raise ${tokens.setting}.`);
  }
  if (dollars.most !== Infinity && !model.isPriced) {
    throw new JobFault(
      `The price of "${model.name}" is not known, so a budget in dollars cannot be kept. Remove ${dollars.setting}, and limit tokens instead.`,
    );
  }
  if (dollars.most !== Infinity && (await store.spending.dollarsOfRun(order)) >= dollars.most) {
    throw new JobFault(`This run has used its budget of ${money(dollars.most)}. Raise ${dollars.setting}.`);
  }
  if (limits.tokensPerDay !== null && (await store.spending.today()) >= limits.tokensPerDay) {
    throw new JobFault(
      "The server has used today's budget of tokens, which all runs share. Wait until 00:00 UTC, or ask its operator " +
        "to raise `PLANFIRST_MAX_TOKENS_PER_DAY`.",
    );
  }
}
