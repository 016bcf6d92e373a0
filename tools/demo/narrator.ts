import { styleText } from "node:util";

const coloured = process.stdout.isTTY && !process.env.NO_COLOR;

const paint = (style, text: string) => (coloured ? styleText(style, text) : text);

export function chapter(title: string) {
  console.log(`\n${paint("bold", title)}`);
}

export function tell(text: string) {
  console.log(`  ${text}`);
}

/** Something from GitHub, without the parts that only a browser can use. */
export function show(markdown: string) {
  const plain = markdown
    .replace(/<!--.*?-->|<\/?sub>|\*\*/g, "")
    .replace(/\[([^\]]+)\]\(http[^)]*\)/g, "$1")
    .replace(/\n{2,}/g, "\n")
    .trim();
  for (const line of plain.split("\n")) console.log(`  ${paint("dim", "│")} ${line}`);
}

const looks = {
  success: ["green", "✓"],
  failure: ["red", "✗"],
  action_required: ["yellow", "!"],
  in_progress: ["cyan", "…"],
};

export function tellCheck({ name, status, conclusion, output }) {
  const [colour, mark] = looks[conclusion ?? status] ?? ["dim", "·"];
  tell(`${paint(colour, mark)} ${name.padEnd(50)} ${output.title}`);
}
