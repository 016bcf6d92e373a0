import type { Block } from "../markdown/blocks.ts";
import { tidy } from "../markdown/inline.ts";
import { withPlainLabel } from "../markdown/label.ts";
import type { Risk } from "../plan.ts";
import type { Report } from "../problems.ts";
import { asField, groupEntries, readEntries, readText } from "./entries.ts";
import { findName } from "./names.ts";

const FIELDS = ["Mitigation", "Accepted"] as const;

export function readRisks(blocks: readonly Block[], report: Report): Risk[] {
  const entries = readEntries(blocks, "Risks", FIELDS, report);
  const groups = groupEntries(entries, (entry) => !entry.nested && !findName(entry.label, FIELDS));
  return groups.map(({ head, details }) => {
    const fields = details.flatMap((entry) => asField(entry, "This risk", FIELDS, report) ?? []);
    const orphan = findName(head.label, FIELDS);
    if (orphan) report.error(head.line, `"${orphan}:" has no risk above it. Nest it under one.`);
    else if (fields.length === 0) {
      report.error(head.line, 'This risk has no response. Add a nested "Mitigation:" or "Accepted:".');
    }
    const textsOf = (name: string): string[] =>
      fields.filter((field) => field.name === name).map((field) => readText(field, report));
    return { text: withPlainLabel(tidy(head.text)), mitigations: textsOf("Mitigation"), accepted: textsOf("Accepted") };
  });
}
