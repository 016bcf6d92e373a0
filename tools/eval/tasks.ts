import { readdirSync, readFileSync } from "node:fs";
import { cp } from "node:fs/promises";
import { basename, join } from "node:path";
import { commitFiles, git } from "../../test/git/sample-repository.ts";
import { javascript, type Language, python } from "./languages.ts";

export type Sample = { name: string; directory: string; language: Language };

/** `directory` holds the request, the hidden tests and the reference solution. */
export type Task = { id: string; sample: Sample; directory: string; request: string };

export const tasksDirectory = join(import.meta.dirname, "tasks");

export const samples: Sample[] = Object.entries({
  shop: javascript,
  links: javascript,
  timesheet: python,
  blog: python,
}).map(([name, language]) => ({ name, language, directory: join(import.meta.dirname, "samples", name) }));

export const tasks: Task[] = samples.flatMap((sample) =>
  readdirSync(join(tasksDirectory, sample.name), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => `${sample.name}/${name}`)
    .sort()
    .map((id) => {
      const directory = join(tasksDirectory, id);
      return { id, sample, directory, request: readFileSync(join(directory, "request.md"), "utf8") };
    }),
);

/** A task goes by its id, and by the name of its sample. */
export const isNamed = ({ id, sample }: Task, name: string) => name === id || name === sample.name;

/** Makes `directory` a repository whose only commit is the sample, and returns that commit. */
export async function createRepositoryOf(sample: Sample, directory: string): Promise<string> {
  await cp(sample.directory, directory, { recursive: true, filter: (path) => basename(path) !== "__pycache__" });
  await git(directory, "init", "--quiet", "--initial-branch=main", "--template=");
  return commitFiles(directory, {});
}
