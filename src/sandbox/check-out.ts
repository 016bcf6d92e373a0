import { appendFile, copyFile, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { checkedSha, records } from "../git/output.ts";
import type { Places } from "./launcher.ts";
import { expectSuccess, type RunScript } from "./run-script.ts";
import type { Checkout } from "./sandbox.ts";

/** Never part of a change unless the repository tracks them, whatever its `.gitignore` says. */
export const neverAdded = ["node_modules", "__pycache__", ".pytest_cache", ".venv"];

const config = `[core]
repositoryformatversion = 0
bare = false
[gc]
auto = 0
[user]
name = planfirst
email = planfirst@localhost
`;

/** These conversions do not always give back the committed bytes, and `-diff` would hide a file from search. */
const attributes = "* -ident -working-tree-encoding !diff\n";

/** Also prints the files that were committed with CRs although their attributes tell git to drop them. */
const checkOutScript = String.raw`
git read-tree --reset -u HEAD
git grep --cached -lz $'\r' -- ':(attr:text)' ':(attr:!text eol=lf)' ':(attr:!text eol=crlf)' || [ $? = 1 ]`;

/**
 * Fills the work tree, its `.git` and the ledger. The host may write there only now, before any command has run.
 * Both git directories are a handful of small files, so writing them saves a process for each of git's own steps.
 */
export async function checkOut(checkout: Checkout, host: Places, inside: Places, run: RunScript): Promise<void> {
  const skeleton = {
    HEAD: "ref: refs/heads/work\n",
    "refs/heads/work": `${checkedSha(checkout.commit)}\n`,
    config,
    "objects/info/alternates": `${inside.objects}\n`,
    "info/exclude": `${neverAdded.join("\n")}\n`,
    "info/attributes": attributes,
    ...(await shallowFile(checkout.gitDir)),
  };
  const fill = async (): Promise<Buffer> =>
    expectSuccess(await run({ source: checkOutScript, writes: true }), `check out ${checkout.commit}`);

  await writeFiles(host.ledger, skeleton);
  const unnormalised = records(await fill(), "latin1");
  if (unnormalised.length > 0) {
    // Git would report every line of these files as changed, so they are checked out again and kept as they are.
    const exemptions = unnormalised.map((path) => `${exactPattern(path)} -text\n`);
    await appendFile(join(host.ledger, "info/attributes"), exemptions.join(""));
    await rm(join(host.ledger, "index"));
    await fill();
  }

  const dotGit = join(host.work, ".git");
  await writeFiles(dotGit, skeleton);
  await Promise.all(["index", "info/attributes"].map((name) => copyFile(join(host.ledger, name), join(dotGit, name))));
}

/** Tells git where the clone's history ends. A clone that has all of it has no such file. */
async function shallowFile(gitDir: string): Promise<{ shallow?: string }> {
  try {
    return { shallow: await readFile(join(gitDir, "shallow"), "utf8") };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return {};
    throw error;
  }
}

async function writeFiles(directory: string, files: Record<string, string>): Promise<void> {
  await Promise.all(
    Object.entries(files).map(async ([name, text]) => {
      await mkdir(dirname(join(directory, name)), { recursive: true });
      await writeFile(join(directory, name), text);
    }),
  );
}

/** A gitattributes pattern that matches one path, which has one character for each of its bytes. */
function exactPattern(path: string): string {
  const literal = path.replace(/[\\*?[]/g, "\\$&");
  return `"/${literal.replace(/[^\w./-]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`)}"`;
}
