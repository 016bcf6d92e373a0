import type { Check } from "../run/check.ts";

export const CHECK_NAME = "planfirst";

type Button = Check["buttons"][number];

export const retry: Button = { identifier: "retry", label: "Retry", description: "Try again, with new attempts" };
export const skip: Button = { identifier: "skip", label: "Skip", description: "Go on without it and its dependents" };
export const accept: Button = { identifier: "accept", label: "Accept", description: "Accept what this check reports" };

export const PAUSED = { state: "cancelled", title: "Paused until a person acts" } as const;
