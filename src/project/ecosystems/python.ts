import { z } from "zod";
import { quoteWord, shellWord } from "../../text/shell-word.ts";
import { type Folder, readAs } from "../files.ts";
import type { Ecosystem, Recipe } from "./ecosystem.ts";

const lists = z.record(z.string(), z.array(z.unknown())).catch({});

const pyprojectSchema = z.object({
  project: z.object({ dependencies: z.string().array().catch([]), "optional-dependencies": lists }).optional(),
  "dependency-groups": lists,
});

/** The root's `.venv/bin` is first on every command's PATH. */
const makeEnvironment = "python3 -m venv .venv";

const requirementsFile =
  /^(?:requirements(?![\w.-]*docs?\b)[\w.-]*|(?:dev|test)[_-]requirements|tests?\/requirements|requirements\/(?:base|dev|tests?|testing))\.txt$/;

export const python: Ecosystem = {
  tool: "python",
  manifest: /^(?:pyproject\.toml|setup\.py|Pipfile|requirements[\w.-]*\.txt)$/,
  program: /^(?:python[\d.]*|pip[x3]?|uvx?|poetry|pipenv|pdm|hatch|pytest|[tn]ox)$/,
  installs: /^(?:uv sync|(?:poetry|pipenv) (?:install|sync)|(?:uv )?pip3? install .*(?:-e|--editable) \.)/,
  recipe(folder) {
    const text = folder.text("pyproject.toml");
    const { project, "dependency-groups": groups = {} } = readAs("toml", pyprojectSchema, text) ?? {};
    const optional = project?.["optional-dependencies"] ?? {};
    const older = [...`${folder.text("setup.py")}${folder.text("setup.cfg")}`.matchAll(/\b(\w+)["']?\s*[=:]/g)];
    const extra = forTests(project ? Object.keys(optional) : older.map(([, name = ""]) => name));
    const group = forTests(Object.keys(groups));

    if (folder.has("uv.lock") || (/^\[tool\.uv\b/m.test(text) && project && !folder.has("poetry.lock"))) {
      const options = [
        folder.has("uv.lock") && "--frozen",
        /^\[tool\.uv\.workspace/m.test(text) && "--all-packages",
        extra && `--extra ${extra}`,
        group && `--group ${group}`,
      ];
      return managed("uv", ["uv sync", ...options].filter(Boolean).join(" "), folder);
    }
    if (folder.has("poetry.lock") || /^\[tool\.poetry\b/m.test(text)) {
      return managed("poetry", "poetry install --no-interaction", folder);
    }
    if (folder.has("Pipfile")) {
      return managed("pipenv", `pipenv ${folder.has("Pipfile.lock") ? "sync" : "install"} --dev`, folder);
    }

    const files = folder.names.filter((name) => requirementsFile.test(name)).map((name) => `-r ${shellWord(name)}`);
    const isPackage = /^\[build-system\]/m.test(text) || folder.has("setup.py");
    const declared = [...(project?.dependencies ?? []), ...(optional[extra ?? ""] ?? [])];
    const own = isPackage ? [`-e ${quoteWord(extra ? `.[${extra}]` : ".")}`] : requirementsIn(declared);
    const wanted = [...own, ...requirementsIn(group ? membersOf(group, groups) : [])];
    const hasTests = folder.names.some((name) => /(?:^|\/)test_[^/]*\.py$|_test\.py$/.test(name));
    return {
      getManager: [makeEnvironment],
      install: [files, wanted].filter((words) => words.length > 0).map((words) => `pip install ${words.join(" ")}`),
      extras: hasTests ? [`pip install ${requirementsIn(["pytest", ...toxDependencies(folder)]).join(" ")}`] : [],
      test: hasTests ? "python -m pytest" : null,
    };
  },
};

function managed(program: string, install: string, folder: Folder): Recipe {
  return {
    getManager: [makeEnvironment, getPythonTool(program)],
    install: [install],
    test: `${folder.path === "." ? "" : ".venv/bin/"}python -m pytest`,
    env: { POETRY_VIRTUALENVS_IN_PROJECT: "true", PIPENV_VENV_IN_PROJECT: "1" },
  };
}

/** Into an environment of its own, where the project's dependencies cannot disturb it. */
export function getPythonTool(program: string): string {
  const own = `~/.local/${program}`;
  const install = `python3 -m venv ${own} && ${own}/bin/pip install ${program} && ln -s ${own}/bin/${program} ~/.local/bin`;
  return `${program} --version || (${install})`;
}

function forTests(names: string[]): string | undefined {
  return ["test", "tests", "testing", "dev"].find((name) => names.includes(name));
}

/** Spelled out, since only recent versions of pip know dependency groups. */
function membersOf(group: string, groups: Record<string, unknown[]>): unknown[] {
  const reached = new Set([group]);
  const included = z.object({ "include-group": z.string() });
  for (const name of reached) {
    for (const member of groups[name] ?? []) reached.add(included.safeParse(member).data?.["include-group"] ?? group);
  }
  return [...reached].flatMap((name) => groups[name] ?? []);
}

function toxDependencies(folder: Folder): string[] {
  const section = folder
    .text("tox.ini")
    .split(/^\[/m)
    .find((each) => each.startsWith("testenv]"));
  const lines = /^deps\s*=(.*(?:\r?\n[ \t]+.*)*)/m.exec(section ?? "")?.[1]?.split("\n") ?? [];
  return lines.map((line) => line.trim()).filter((line) => /^[\w[\]<>=!~,. -]+$/.test(line));
}

function requirementsIn(members: unknown[]): string[] {
  const names = members.filter((member) => typeof member === "string").filter((member) => /^\w/.test(member));
  return [...new Set(names)].map(quoteWord);
}
