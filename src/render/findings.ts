import { weakenings } from "../proof/finding.ts";
import type { Annotation } from "../run/check.ts";
import type { Changed } from "../run/result.ts";
import type { Doubt } from "../run/situation.ts";
import { keepStart } from "../text/cut.ts";
import { line, named, section, sentences } from "./markdown.ts";
import { doubtNeed } from "./needs.ts";

export function deviationsOf({ findings, reasons }: Changed): string[] {
  return findings.flatMap((finding) => {
    if (finding.kind !== "deviation") return [];
    const reason = reasons.find(({ path }) => path === finding.path)?.reason;
    return sentences(
      line(finding.message),
      reason ? `The model's reason: ${line(reason)}` : "The model gave no reason.",
    );
  });
}

export function annotationsOf({ findings, reasons }: Changed): Annotation[] {
  return findings.flatMap((finding): Annotation[] => {
    if (finding.kind === "weakened") {
      return [{ path: finding.path, line: finding.line ?? 1, level: "warning", message: finding.message }];
    }
    if (finding.kind !== "deviation") return [];
    const reason = reasons.find(({ path }) => path === finding.path)?.reason ?? "";
    return [
      { path: finding.path, line: 1, level: "notice", message: keepStart(sentences(finding.message, reason), 2_000) },
    ];
  });
}

export function doubtNote(doubt: Doubt): string {
  if (doubt.acceptedBy === null) return doubtNeed(doubt).text;
  const findings = weakenings(doubt.change).map(({ message }) => line(message));
  return section(`${named(doubt.acceptedBy)} accepted:`, findings);
}
