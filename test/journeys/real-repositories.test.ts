import { chmod, symlink } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { commitFiles, git } from "../git/sample-repository.ts";
import { bubblewrapMissing } from "../sandbox/bubblewrap-available.ts";
import { attemptOf, taskOf, writesPlan } from "../world/script.ts";
import { anApprovedPlan, aPlanInReview } from "./journey.ts";
import { aRegistry } from "./registry.ts";
import { does, edit, planWith, run, textOf, write } from "./shop.ts";

const green = { planfirst: "success", T1: "success", Verification: "success" };
const plans = (task: string[], verification = "node test/greet.test.js") =>
  writesPlan(planWith(task, { verification }));
const pathsIn = (files) => files.map(({ filename }) => filename).filter((path) => !path.startsWith("plans/"));

describe("in a Node repository with a dependency", () => {
  const packages = {
    "pad@1.0.0": 'export default (text) => " " + text;\n',
    "pad@2.0.0": 'export default (text) => "  " + text;\n',
    "loud@1.0.0": "export default (text) => text.toUpperCase();\n",
  };
  const expects = (value: string) =>
    `import assert from "node:assert";\nimport { sign } from "../src/sign.js";\n\nassert.equal(sign("a"), "${value}");\n`;
  const verify = "Verify: `node test/sign.test.js`";
  const task = ["Edit: `src/sign.js`", "Edit: `test/sign.test.js`", verify];

  async function aProject() {
    const registry = await aRegistry(packages);
    const files = {
      ...registry.projectUsing("pad", "1.0.0"),
      "src/sign.js": 'import pad from "pad";\n\nexport const sign = (text) => pad(text);\n',
      "test/sign.test.js": expects(" a"),
    };
    return { registry: registry.state, project: { files, env: { PLANFIRST_SETUP_HOSTS: registry.host } } };
  }

  test("the lock file is installed, and what a task's Setup adds is committed with it and outlives a failed attempt", async () => {
    const first = does([
      edit("src/sign.js", "\n\n", '\nimport loud from "loud";\n\n'),
      write("test/sign.test.js", expects(" A")),
    ]);
    const second = does([edit("src/sign.js", "pad(text)", "pad(loud(text))")]);
    const { maintainer, pull, branch, conversations } = await anApprovedPlan({
      ...(await aProject()).project,
      model: {
        planner: plans(["Setup: `npm install loud`", "Breaks: `test/sign.test.js`: signs are loud.", ...task]),
        implementer: (conversation) => (attemptOf(conversation) === 1 ? first : second)(conversation),
      },
    });

    expect(await maintainer.verdicts(pull)).toEqual(green);
    expect(conversations("implementer")).toHaveLength(2);
    expect(pathsIn(await maintainer.files(pull))).toEqual([
      "package-lock.json",
      "package.json",
      "src/sign.js",
      "test/sign.test.js",
    ]);
    expect(await maintainer.read(branch, "package-lock.json")).toContain("node_modules/loud");
    expect(await maintainer.annotations((await maintainer.checks(pull)).T1.id)).toEqual([]);
  });

  test("an upgrade that its Setup carries out alone is green", async () => {
    const { maintainer, pull } = await anApprovedPlan({
      ...(await aProject()).project,
      model: {
        planner: plans(["Setup: `npm install pad@2`", "Edit: `package.json`", "Verify: `npm ls pad@2`"]),
        implementer: does([]),
      },
    });

    expect(await maintainer.verdicts(pull)).toEqual(green);
    expect(pathsIn(await maintainer.files(pull))).toEqual(["package-lock.json", "package.json"]);
  });

  test("an edit of node_modules passes for the model, and not for the app", async () => {
    const { maintainer, pull, model } = await anApprovedPlan({
      ...(await aProject()).project,
      model: {
        planner: plans(task),
        implementer: does([
          edit("node_modules/pad/index.js", '" "', '"*"'),
          write("test/sign.test.js", expects("*a")),
          run("node test/sign.test.js && git add --force node_modules && echo passed > said.txt"),
        ]),
      },
    });

    const { T1 } = await maintainer.checks(pull);
    expect(T1.conclusion).toBe("failure");
    expect(textOf(T1)).toContain("' a' == '*a'");
    expect(model.requests.at(-1).assignment).toContain("+passed");
    expect(pathsIn(await maintainer.files(pull))).toEqual([]);
  });

  test("a registry that is down costs no attempt and no model call, and the run resumes", async () => {
    const { registry, project } = await aProject();
    // From the start, since what preflight installs would serve the task.
    registry.down = true;
    const { maintainer, pull, settled, conversations } = await aPlanInReview({
      ...project,
      model: { planner: plans(task), implementer: does([edit("src/sign.js", "(text) => pad(text)", "pad")]) },
    });

    await maintainer.approve(pull);
    await settled();
    expect(await maintainer.messages(pull)).toEqual([
      expect.stringMatching(/setup failed.*\/plan resume.*npm ci.*404/s),
    ]);
    expect(conversations("implementer")).toEqual([]);

    registry.down = false;
    await maintainer.say(pull, "/plan resume");
    await settled();
    expect(await maintainer.verdicts(pull)).toEqual(green);
    expect(conversations("implementer").map(attemptOf)).toEqual([1]);
  });
});

test("in a Python repository, a failure is mended, a skip is taken back, and no cache is committed", async ({
  skip,
}) => {
  skip((await execa("python3", ["--version"], { reject: false })).failed, "python3 is not installed.");
  const suite = (name: string, value: string) =>
    `import unittest\nfrom shop.${name} import ${name}\n\n\nclass Test(unittest.TestCase):\n    def test_${name}(self):\n        self.assertEqual(${name}(4), ${value})\n`;
  const fails = does([
    write("shop/half.py", "def half(n):\n    return n / 3\n"),
    write("tests/test_half.py", suite("half", "2")),
  ]);
  const skips = does([edit("tests/test_half.py", "    def test", "    @unittest.skip('later')\n    def test")]);
  const mends = does([
    write("tests/test_half.py", suite("half", "2")),
    edit("shop/half.py", "3", "2"),
    run("python3 -m unittest"),
  ]);

  const { maintainer, pull, model } = await anApprovedPlan({
    files: {
      "shop/__init__.py": "",
      "shop/double.py": "def double(n):\n    return n * 2\n",
      "tests/__init__.py": "",
      "tests/test_double.py": suite("double", "8"),
    },
    model: {
      planner: plans(
        ["Create: `shop/half.py`", "Create: `tests/test_half.py`", "Verify: `python3 -m unittest tests.test_half`"],
        "python3 -m unittest",
      ),
      implementer(conversation) {
        const script =
          attemptOf(conversation) === 1 ? fails : conversation.text.includes("caught none") ? mends : skips;
        return script({ ...conversation, step: 0 });
      },
    },
  });

  expect(model.requests.filter(taskOf).at(-1).text).toMatch(
    /AssertionError: 1\.3+ != 2.*still pass if `half` does nothing/s,
  );
  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect(pathsIn(await maintainer.files(pull))).toEqual(["shop/half.py", "tests/test_half.py"]);
  expect(textOf((await maintainer.checks(pull)).Verification)).toContain("Ran 2 tests");
});

test("modes, bytes, links, renames and line endings arrive intact, in a signed commit", async () => {
  const { maintainer, pull } = await anApprovedPlan({
    files: {
      "old.txt": "moved\n",
      "was-dir/a": "a",
      "was-dir/b/c": "c",
      "was-file": "f",
      "run.sh": "exit 1\n",
      "dos.txt": "one\r\ntwo\r\n",
      plain: "p",
    },
    async prepare(directory) {
      await chmod(join(directory, "run.sh"), 0o755);
      await symlink("old.txt", join(directory, "link"));
      await commitFiles(directory, {});
    },
    model: {
      planner: plans(["Create: `bin/tool`", "Edit: `run.sh`", "Verify: `bin/tool && ./run.sh && grep -q moved link`"]),
      implementer: does([
        write("bin/tool", "#!/bin/sh\n"),
        write("empty", ""),
        write("docs/é 日本.txt", "\ufeffmarked"),
        edit("run.sh", "1", "0"),
        edit("dos.txt", "one\ntwo", "one\nand\ntwo"),
        run(String.raw`chmod +x bin/tool plain; printf '\0\377\r\n' > logo.bin; printf 'caf\351' > latin.txt
          mv old.txt new.txt; ln -sf new.txt link; rm -r was-dir was-file
          echo file > was-dir; mkdir was-file; echo inside > was-file/a`),
      ]),
    },
  });

  expect(await maintainer.verdicts(pull)).toEqual(green);
  const { commit } = (await maintainer.commits(pull)).at(-1);
  expect(commit.verification.verified).toBe(true);
  const api = maintainer.octokit.rest.git;
  const { tree } = (await api.getTree({ ...maintainer.at, tree_sha: commit.tree.sha, recursive: "1" })).data;
  const blobs = await Promise.all(
    tree
      .filter(({ type, path }) => type === "blob" && !/\.(js|json|md)$/.test(path))
      .map(async ({ path, mode, sha }) => {
        const { content } = (await api.getBlob({ ...maintainer.at, file_sha: sha })).data;
        return [path, `${mode} ${Buffer.from(content, "base64").toString("latin1")}`];
      }),
  );
  expect(Object.fromEntries(blobs)).toEqual({
    "bin/tool": "100755 #!/bin/sh\n",
    "docs/é 日本.txt": "100644 \xef\xbb\xbfmarked",
    "dos.txt": "100644 one\r\nand\r\ntwo\r\n",
    empty: "100644 ",
    "latin.txt": "100644 caf\xe9",
    link: "120000 new.txt",
    "logo.bin": "100644 \0\xff\r\n",
    "new.txt": "100644 moved\n",
    plain: "100755 p",
    "run.sh": "100755 exit 0\n",
    "was-dir": "100644 file\n",
    "was-file/a": "100644 inside\n",
  });
});

test("a cause in the middle of megabytes of multi-byte output reaches the model, the check and the comment", async () => {
  const noisy = [
    'const noise = "進捗 😀 ✔ handles an error\\n".repeat(60_000);',
    'process.stdout.write(noise + "AssertionError: 合計 is wrong\\n  actual: " + 6 * 7 + "円\\n" + noise);',
    "process.exitCode = 1;",
  ].join("\n");
  const commands = [1, 2, 3, 4].map((number) => `Verify: \`node noisy.js ${number}\``);
  const { maintainer, pull, conversations } = await anApprovedPlan({
    files: { "noisy.js": noisy },
    model: {
      planner: plans(["Edit: `README.md`", ...commands]),
      implementer: does([write("README.md", "表\n".repeat(9_000))]),
    },
  });

  const { T1 } = await maintainer.checks(pull);
  const [comment] = await maintainer.messages(pull);
  for (const text of [T1.output.summary, comment, conversations("implementer")[1].assignment]) {
    expect(text).toContain("AssertionError: 合計 is wrong\n  actual: 42円");
    expect(text).not.toMatch(/\ufffd|\p{Surrogate}/u);
  }
  expect(Math.max(Buffer.byteLength(T1.output.summary), Buffer.byteLength(comment))).toBeLessThan(65_535);
  expect(textOf(T1)).toContain("Attempt 3.");
});

test("a command that prints its environment shows the repository's variables and none of the server's secrets", async () => {
  const printAll = bubblewrapMissing ? "env" : "env; cat /proc/[0-9]*/environ";
  const { maintainer, pull, issue, model, settings, log } = await anApprovedPlan({
    ownProcess: true,
    env: { DEPLOY_TOKEN: "dummy-secret-of-the-server" },
    settings: "env:\n  SHOP_MODE: testing\n",
    model: {
      planner: plans(["Create: `seen.txt`", `Verify: \`${printAll}; env | grep SHOP_MODE\``]),
      implementer: does([run(`(${printAll}) | tr '\\0' '\\n' | tee seen.txt`)]),
    },
  });

  expect(await maintainer.verdicts(pull)).toEqual(green);
  const committed = await maintainer.read((await maintainer.pull(pull)).head.sha, "seen.txt");
  const checks = await maintainer.checks(pull);
  expect([committed, checks.T1.output.summary]).toEqual(Array(2).fill(expect.stringContaining("SHOP_MODE=testing")));
  const posted = [await maintainer.pull(pull), await maintainer.comments(pull), await maintainer.comments(issue)];
  const everything = JSON.stringify([committed, checks, posted, model.requests, log()]);
  const secrets = [settings.DEPLOY_TOKEN, settings.OPENAI_API_KEY, settings.WEBHOOK_SECRET, "PRIVATE KEY"];
  expect(secrets.filter((secret) => everything.includes(secret))).toEqual([]);
});

test("tasks in a submodule or in Git LFS are flagged before approval, and never committed", async () => {
  const second =
    "### T2: Redraw\n\nA new logo.\n\n- Edit: `art/logo.png`\n- Estimate: 5 lines\n- Verify: `test -s art/logo.png`\n\n## Verification";
  const plan = planWith(["Create: `vendor/lib/new.js`", "Edit: `README.md`", "Verify: `node test/greet.test.js`"], {
    verification: "node test/greet.test.js",
  }).replace("## Verification", second);
  const { maintainer, pull, settled, conversations } = await aPlanInReview({
    files: {
      ".gitmodules": '[submodule "lib"]\n\tpath = vendor/lib\n\turl = ../lib.git\n',
      ".gitattributes": "*.png filter=lfs diff=lfs merge=lfs -text\n",
      "art/logo.png": "a pointer\n",
    },
    async prepare(directory) {
      await git(directory, "update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},vendor/lib`);
      await git(directory, "commit", "--message", "Add a submodule");
    },
    model: { planner: writesPlan(plan) },
  });
  const reasons = ["`vendor/lib/new.js` lies in a submodule", "`art/logo.png` is stored with Git LFS"];
  for (const reason of reasons) expect(await maintainer.status(pull)).toContain(reason);

  await maintainer.approve(pull);
  await settled();

  const { planfirst, T1, T2 } = await maintainer.checks(pull);
  expect([textOf(T1), textOf(T2)]).toEqual(reasons.map((reason) => expect.stringContaining(reason)));
  expect([T1.conclusion, planfirst.output.title]).toEqual(["action_required", "Blocked: T1 must be done by hand"]);
  expect(pathsIn(await maintainer.files(pull))).toEqual([]);
  expect(conversations("implementer")).toEqual([]);
});
