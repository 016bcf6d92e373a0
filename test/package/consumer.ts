// Compiled against the installed package's types, and then run.
import planfirst, { type Plan, parsePlan } from "planfirst";
import type { ApplicationFunction } from "probot";

export const app: ApplicationFunction = planfirst;

const plan: Plan | null = parsePlan(process.argv[2] ?? "").plan;
console.log(plan?.tasks.map((task) => task.id).join());

// @ts-expect-error The types are real ones, and not `any`.
console.log(plan?.noSuchField ?? "");
