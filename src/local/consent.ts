import type { Settings } from "../config/settings.ts";
import type { Plan } from "../plan/plan.ts";
import { codePointOf } from "../plan/problems.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { BLOCKED, itemised, Stop, type Terminal } from "./terminal.ts";

/** Every command that the app will run, whole. `setup` is the repository's, as set or detected. */
export function commandsToRun(
  plan: Plan,
  { services, verify, env }: Settings,
  setup: string[],
  { name, confines }: Pick<Sandbox, "name" | "confines">,
): string {
  const network = confines ? ", with a network" : "";
  const groups: [string, string[]][] = [
    [`The repository's setup, before every step${network}:`, setup],
    [`The plan's own setup, after that${network}:`, plan.verification.setup ?? []],
    ["Services, beside every command:", services],
    ["Variables, for every command:", Object.entries(env).map(([name, value]) => `${name}=${value}`)],
    ...plan.tasks.map((task): [string, string[]] => [
      `${task.id}: ${task.title}`,
      [...task.setup.map((each) => `Setup${network}: ${each}`), ...task.commands.map((each) => `Verify: ${each}`)],
    ]),
    ["Verification, at the end:", [...new Set([...plan.verification.commands, ...verify])]],
  ];
  return [
    "These commands will run:",
    ...groups.flatMap(([heading, items]) => (items.length > 0 ? itemised(heading, items.map(spelledOut)) : [])),
    confines
      ? `The model also runs commands of its own, with no network. Everything runs in ${name}, on a copy of the repository.`
      : "The model also runs commands of its own. PLANFIRST_SANDBOX is none, so all of them run unconfined, as you.",
  ].join("\n\n");
}

/** A shell would act on a character that a terminal hides, so it is shown, and not dropped. */
function spelledOut(command: string): string {
  const hidden = /(?![\t\n])[\p{Cc}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
  return command.replace(hidden, (character) => `<${codePointOf(character)}>`);
}

/** Anything but a yes stops the command. */
export async function askConsent(terminal: Terminal): Promise<void> {
  const answer = await terminal.ask("Go ahead? [y/N]");
  if (/^y(es)?$/i.test(answer?.trim() ?? "")) return;
  throw new Stop(BLOCKED, `Nothing was run.${answer === null ? " No answer came; --yes goes ahead without one." : ""}`);
}
