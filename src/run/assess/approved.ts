import type { Sha } from "../../git/objects.ts";
import type { Approval, Choice } from "../intent.ts";
import type { Facts } from "../situation.ts";
import type { Branch } from "../snapshot.ts";

/** The facts of a run whose plan is approved. */
export type Approved = Facts & { approval: Approval; branch: Branch };

/** Choices last as long as the approval under which they were chosen. */
export function choiceSubject(approval: Approval, subject: string): string {
  return `${approval.number}:${subject}`;
}

export function commandSubject(approval: Approval, command: string): string {
  return choiceSubject(approval, `command:${command}`);
}

/** A retry of the last verification, and its hint, concern the commit that it was asked for. */
export function verificationSubject(approval: Approval, head: Sha): string {
  return choiceSubject(approval, `verification:${head}`);
}

export function choicesAbout<Kind extends Choice["kind"]>(
  { run }: Facts,
  subject: string,
  kind: Kind,
): Extract<Choice, { kind: Kind }>[] {
  return run.intent.choices.filter(
    (choice): choice is Extract<Choice, { kind: Kind }> => choice.kind === kind && choice.subject === subject,
  );
}
