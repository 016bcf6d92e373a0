import { expect, test } from "vitest";
import { dependentsOf, inDependencyOrder } from "../../src/plan/task-order.ts";
import { example, planOf } from "./example.ts";

const [aTask] = planOf(example).tasks;
const tasks = (graph: Record<string, string[]>) =>
  Object.entries(graph).map(([id, dependsOn]) => ({ ...aTask, id, dependsOn }));

test.each([
  ["a plan that is in order stays so", { T1: [], T2: ["T1"], T3: [] }, ["T1", "T2", "T3"]],
  ["a task waits only for what it needs", { T1: ["T3"], T2: [], T3: [], T4: [] }, ["T2", "T3", "T1", "T4"]],
  ["a dependency that is not given counts as met", { T2: ["T1"], T3: [] }, ["T2", "T3"]],
])("%s", (_, graph, order) => {
  expect(inDependencyOrder(tasks(graph)).map((task) => task.id)).toEqual(order);
});

test("dependents are found through other tasks, once each", () => {
  const diamond = tasks({ T4: ["T2", "T3"], T1: [], T2: ["T1"], T3: ["T1"], T5: [] });
  expect(dependentsOf(diamond, "T1")).toEqual(["T4", "T2", "T3"]);
  expect(dependentsOf(diamond, "T4")).toEqual([]);
});
