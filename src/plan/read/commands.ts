import { onlyCode } from "../markdown/inline.ts";
import type { Verification } from "../plan.ts";
import { quoted, type Report } from "../problems.ts";
import { canFail } from "../shell/can-fail.ts";
import { atMostOne, type Field, groupEntries, readText } from "./entries.ts";
import { readLiteral } from "./literal.ts";

/** A field, with the text of the `Expect:` under it. */
export type Step = Field & { expect: string | undefined };

/** Folds each `Expect:` into the `Verify:` or `Manual:` above it. */
export function attachExpectations(fields: readonly Field[], report: Report): Step[] {
  return groupEntries(fields, (field) => field.name !== "Expect").flatMap(({ head, details }) => {
    if (head.name === "Verify" || head.name === "Manual") {
      const expect = atMostOne(details, "Expect", `This "${head.name}:"`, report);
      return [{ ...head, expect: expect && readText(expect, report) }];
    }
    for (const stray of [head, ...details].filter((field) => field.name === "Expect")) {
      report.error(stray.line, '"Expect:" has no check above it. Nest it under the one that it describes.');
    }
    return head.name === "Expect" ? [] : [{ ...head, expect: undefined }];
  });
}

export function readCommand(field: Field, report: Report): string | undefined {
  const code = onlyCode(field.value);
  if (code === undefined || /^[ \t\n]*$/.test(code)) {
    report.error(field.line, `"${field.name}:" takes one command in a code span and nothing else, as in \`npm test\`.`);
    return undefined;
  }
  return readLiteral(code, field.line, report);
}

/** The `Verify:` commands among the steps, and what each is expected to show. */
export function readChecks(steps: readonly Step[], report: Report): Omit<Verification, "manual"> {
  const commands: string[] = [];
  const expectations = new Map<string, string>();
  for (const step of steps.filter(({ name }) => name === "Verify")) {
    const command = readCommand(step, report);
    if (command === undefined) continue;
    if (!canFail(command)) {
      report.error(step.line, `${quoted(command)} cannot fail, so it proves nothing. Use a command that can.`);
    }
    commands.push(command);
    if (step.expect) expectations.set(command, [expectations.get(command), step.expect].filter(Boolean).join(" "));
  }
  return { commands, expectations: Object.fromEntries(expectations) };
}
