import type { Verification } from "../plan.ts";
import type { Report } from "../problems.ts";
import { attachExpectations, readChecks } from "./commands.ts";
import { asField, readEntries, readText } from "./entries.ts";
import type { Section } from "./outline.ts";

const FIELDS = ["Verify", "Manual", "Expect"] as const;

export function readVerification(section: Section | undefined, report: Report): Verification {
  const entries = readEntries(section?.blocks ?? [], "Verification", FIELDS, report);
  const fields = entries.flatMap((entry) => asField(entry, "Verification", FIELDS, report) ?? []);
  const steps = attachExpectations(fields, report);
  if (section && !steps.some((step) => step.name === "Verify")) {
    report.error(section.line, 'Verification has no command. Add a "Verify:" that checks the whole change.');
  }
  const manual = steps
    .filter((step) => step.name === "Manual")
    .map((step) => {
      if (step.expect === undefined) report.error(step.line, 'This manual step has no result. Add a nested "Expect:".');
      return { step: readText(step, report), expect: step.expect ?? "" };
    });
  return { ...readChecks(steps, report), manual };
}
