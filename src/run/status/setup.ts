import { stringify } from "yaml";
import { settingsPath } from "../../config/settings.ts";
import {
  type Block,
  code,
  codeBlock,
  list,
  type Optional,
  paragraphs,
  quote,
  series,
  type Text,
  t,
} from "../../text/rich-text.ts";
import { describeLack, type SetupReport } from "../setup-report.ts";
import type { Implementation } from "../situation.ts";
import { command, exitOf, failingOutput } from "./evidence.ts";

/** What setup could not give the checkout. */
export function setupWarnings({ tools, failed, services }: SetupReport): Optional<Text>[] {
  const file = code(settingsPath);
  return [
    ...tools.flatMap(describeLack).map((lack) => quote(lack, 1_000)),
    ...failed.map((run) => t`Setup went on without ${command(run.command)} (${exitOf(run)}).`),
    ...services.map(({ name, command: line }) =>
      line
        ? t`CI starts ${code(name)}. If the tests need it, add this to \`services\` in ${file}, and CI's variables to \`env\`: ${code(line)}`
        : t`CI starts ${code(name)}. If the tests need it, add a command that starts it to \`services\` in ${file}.`,
    ),
  ];
}

/** What was chosen, and from where. */
export function describeSetup({ source, commands, tools, failed, leftOut }: SetupReport): Block[] {
  if (source === "" && commands.length === 0) return [];
  const from = source === "setup" ? t`the \`setup\` setting` : quote(source || "the plan");
  const versions = tools.flatMap(({ name, version }) => (version ? `${name} ${version}` : []));
  const blocks = [
    ...(commands.length > 0 ? [codeBlock(commands.join("\n").slice(0, 4_000))] : paragraphs(t`Nothing is installed.`)),
    ...list([
      versions.length > 0 && t`With ${series(versions)}.`,
      leftOut.length > 0 &&
        t`Left out, since they need root, a container or an account: ${series(leftOut.map(command))}.`,
    ]),
    ...failingOutput(failed).slice(0, 2),
  ];
  return [{ kind: "folded", title: t`Setup, from ${from}`, blocks }];
}

/** So that the next plan need not carry its own Setup lines. */
export function setupAsSettings({ approval, verification }: Implementation): Block[] {
  const own = approval.plan.verification.setup;
  if (!own || verification.state !== "passed") return [];
  const { commands = own, failed = [] } = verification.verified.setup ?? {};
  const setup = commands.filter((each) => !failed.some((run) => run.command === each));
  return [
    ...paragraphs(
      t`This plan needed a setup of its own. To keep it for later ones, put this into ${code(settingsPath)}:`,
    ),
    codeBlock(stringify({ setup }, { lineWidth: 0 }).trimEnd(), "yaml"),
  ];
}
