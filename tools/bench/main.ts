import { availableParallelism, cpus, loadavg, totalmem } from "node:os";
import { Argument, Command } from "commander";
import { bubblewrapMissing } from "../../test/sandbox/bubblewrap-available.ts";
import { buildServer } from "../../test/world/build.ts";
import { judge } from "./figure.ts";
import { rows } from "./rows.ts";
import { tableHead, tableLine } from "./table.ts";

const program = new Command("npm run bench --")
  .description(
    "Measures each row beside its baseline. Exits 1 if a row could not be measured; a missed target is only reported.",
  )
  .addArgument(new Argument("[row...]", "all of them, if none is named").choices(Object.keys(rows)))
  .option("--json", "print one JSON object at the end, in place of the table")
  .option(
    "--repository <git dir>",
    "for the row replay, which is skipped without one. Its code runs outside the sandbox too",
  )
  .option("--from <revision>", "for that row, the newest commit to look at")
  .option("--verify <command>", "for that row, the task's command; {tests} stands for its test files")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .parse();
const { json, ...options } = program.opts();
if (bubblewrapMissing) program.error(`The benchmark needs Linux with bubblewrap. ${bubblewrapMissing}`);

const machine = {
  cpu: cpus()[0].model,
  cores: availableParallelism(),
  memoryGb: Math.round(totalmem() / 2 ** 30),
  node: process.version,
  loadBefore: loadavg()[0],
};
const print = (line: string) => json || console.log(line);
print(
  `${machine.cores} cores of ${machine.cpu}, ${machine.memoryGb} GB, Node ${machine.node}, load ${machine.loadBefore}\n`,
);
print(tableHead);

const build = await buildServer();
const results = [];
for (const row of program.args.length > 0 ? program.args : Object.keys(rows)) {
  const began = performance.now();
  const result = await rows[row](build.main, options).then(
    (figures) => ({ figures: figures.map(judge), error: null }),
    (error) => ({ figures: [], error: error.message }),
  );
  results.push({ row, seconds: Math.round((performance.now() - began) / 1000), ...result });
  for (const figure of result.figures) print(tableLine(row, figure));
  if (result.error) console.error(`The row ${row} could not be measured: ${result.error}`);
}
await build.remove();

if (json) console.log(JSON.stringify({ machine, rows: results }, null, 2));
process.exitCode = results.some(({ error }) => error) ? 1 : 0;
