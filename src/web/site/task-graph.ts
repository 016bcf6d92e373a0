import { html } from "hono/html";
import type { Task } from "../../plan/plan.ts";
import { inDependencyOrder } from "../../plan/task-order.ts";
import { VERIFICATION } from "../../run/situation.ts";
import type { Step } from "../../run/status.ts";
import type { Html } from "../html.ts";
import { marks, stepLooks } from "./markup.ts";

const BOX = { width: 224, height: 44 };
const GAP = { x: 40, y: 10 };
const LINE_CHARS = 30;

type Node = Pick<Task, "id" | "title" | "dependsOn">;
type Placed = Node & { column: number; x: number; y: number };

/** Each task stands one column to the right of all that it needs, and the last verification after them all. */
export function taskGraph(tasks: Task[], steps: Step[]): Html {
  const leaves = tasks.filter(({ id }) => !tasks.some(({ dependsOn }) => dependsOn.includes(id)));
  const last = { id: VERIFICATION, title: "", dependsOn: leaves.map(({ id }) => id) };
  const placed: Placed[] = [];
  const needsOf = ({ dependsOn }: Node): Placed[] => placed.filter(({ id }) => dependsOn.includes(id));
  for (const node of [...inDependencyOrder(tasks), last]) {
    const column = Math.max(0, ...needsOf(node).map((need) => need.column + 1));
    const row = placed.filter((other) => other.column === column).length;
    placed.push({ ...node, column, x: 2 + column * (BOX.width + GAP.x), y: 2 + row * (BOX.height + GAP.y) });
  }
  const width = Math.max(...placed.map(({ x }) => x)) + BOX.width + 2;
  const height = Math.max(...placed.map(({ y }) => y)) + BOX.height + GAP.y;
  const edges = placed.flatMap((node) => needsOf(node).map((need) => edge(need, node)));
  const boxes = placed.map((node) =>
    box(
      node,
      steps.find(({ id }) => id === node.id),
    ),
  );
  return html`<div class="graph" tabindex="0" role="group" aria-label="The tasks, and what each needs"><svg width="${width}" height="${height}">${edges}${boxes}</svg></div>`;
}

/** One that skips a column runs in the gap beside its row, so that it does not seem to start at a box on its way. */
function edge(from: Placed, to: Placed): Html {
  const curve = (x: number, y: number, toY: number): string =>
    `C${x + GAP.x / 2} ${y} ${x + GAP.x / 2} ${toY} ${x + GAP.x} ${toY}`;
  const [x, y, toY] = [from.x + BOX.width, from.y + BOX.height / 2, to.y + BOX.height / 2];
  const lane = from.y + BOX.height + GAP.y / 2 - (from.y > 2 ? BOX.height + GAP.y : 0);
  const way =
    to.column - from.column === 1
      ? curve(x, y, toY)
      : `${curve(x, y, lane)}H${to.x - GAP.x}${curve(to.x - GAP.x, lane, toY)}`;
  return html`<path d="M${x} ${y}${way}"/>`;
}

function box({ id, title, dependsOn, x, y }: Placed, step: Step | undefined): Html {
  const look = step ? stepLooks[step.state] : "soft";
  const [name, label] = [title ? `${id}: ${title}` : id, step?.label ?? "Not begun"];
  const content = html`<title>${name}. ${label}.${dependsOn.length > 0 && ` After ${dependsOn.join(", ")}.`}</title>
<rect x="${x}" y="${y}" width="${BOX.width}" height="${BOX.height}" rx="6"/>
<text class="name" x="${x + 9}" y="${y + 18}">${fitted(name)}</text>
<text x="${x + 9}" y="${y + 35}">${fitted(`${marks[look]} ${label}`)}</text>`;
  return step ? html`<a class="${look}" href="#step-${id}">${content}</a>` : html`<g class="${look}">${content}</g>`;
}

function fitted(line: string): string {
  const characters = [...line];
  return characters.length > LINE_CHARS ? `${characters.slice(0, LINE_CHARS - 1).join("")}…` : line;
}
