import { execa } from "execa";
import type { Page } from "playwright-core";
import { describe, expect, inject, test } from "vitest";
import { aPlanInReview } from "../../journeys/journey.ts";
import * as sample from "../../journeys/sample.ts";
import { call } from "../../scripted-model/replies.ts";
import { attemptOf, taskOf, writesFiles, writesPlan } from "../../world/script.ts";
import { gate, until } from "../../world/until.ts";
import { aBrowser, chromiumMissing, look, press } from "../browser.ts";

const priced = { PLANFIRST_MODEL: "gpt-5.6-sol" };

async function signIn(page: Page, url: string, login: string) {
  await page.goto(url);
  await page.getByRole("link", { name: "Sign in with GitHub" }).click();
  await press(page, `Authorize as ${login}`);
  await page.getByRole("button", { name: "Sign out" }).waitFor();
}

const runUrlOf = async ({ maintainer, pull }) => (await maintainer.checks(pull)).planfirst.details_url;

describe.skipIf(chromiumMissing)("in Chromium", () => {
  test("a maintainer follows a run from its plan to its merge, without reloading", async () => {
    const thinking = gate();
    const world = await aPlanInReview({
      pages: true,
      env: priced,
      model: {
        async implementer(conversation) {
          if (taskOf(conversation) !== "T1") return sample.honestModel.implementer(conversation);
          if (attemptOf(conversation) === 1) return writesFiles(sample.brokenShout);
          if (conversation.step === 0) return call("run", { command: "node test/greet.test.js && echo greeted" });
          await thinking.pass();
          return writesFiles(sample.solutions.T1);
        },
      },
    });
    const { maintainer, pull, issue } = world;
    const url = await runUrlOf(world);
    expect(url).toBe(`${world.url}/runs/${world.github.repo}/${issue}/1`);
    expect(await maintainer.status(pull)).toContain(`(${url})`);
    const page = await (await aBrowser()).newPage();
    await signIn(page, url, "reviewer");
    await page.evaluate("window.isFirstLoad = true");

    await maintainer.comment(pull, { on: "- Colours.", body: 'Replace "Colours." with "Colours and fonts."' });
    await page.locator("#plan .added", { hasText: "Colours and fonts." }).waitFor();
    const review = page.getByRole("link", { name: "Review the plan on GitHub" });
    expect(await review.getAttribute("href")).toBe(`${(await maintainer.pull(pull)).html_url}/files`);
    await look(page, "run-1-review");

    await world.settled();
    await maintainer.approve(pull);
    await page.locator("#now").getByText("thinking, after running node test/greet.test.js").waitFor();
    await page
      .locator("#now")
      .getByText(/^Result: .*greeted/)
      .click();
    await look(page, "run-2-working");

    await page.locator('#tasks a[href="#step-T1"]').focus();
    await page.keyboard.press("Enter");
    await page.locator("#step-T1 summary", { hasText: "Failed" }).click();
    thinking.open();
    await page.getByRole("link", { name: "Review the code on GitHub" }).waitFor();
    const opened = await page.locator("#step-T1").innerText();
    expect(opened).toMatch(
      /Verified in.*node test\/shout.test.js: exit code 1.*\+export const shout = \(\) => "whisper".*T1, attempt 2.*Committed as/s,
    );
    expect(await page.locator("#head").innerText()).toMatch(/Estimated cost: <?\$\d/);
    await look(page, "run-3-done");

    await world.settled();
    await maintainer.octokit.rest.pulls.merge({ ...maintainer.at, pull_number: pull });
    await page.locator("#head").getByText("Merged").waitFor();
    expect(await page.locator("#tasks a.good").count()).toBe(4);
    expect(await page.evaluate("window.isFirstLoad")).toBe(true);

    await page.locator("#timeline").getByRole("link", { name: "T1, attempt 2" }).click();
    await page.locator("#steps summary", { hasText: "finish_task" }).waitFor();
    await look(page, "job");

    await maintainer.openIssue("Add a second banner", sample.issue.body, ["plan first"]);
    await page.getByRole("link", { name: "Runs", exact: true }).click();
    await page.locator("tbody tr", { hasText: "Plan in review" }).waitFor();
    expect(await page.locator("tbody strong").allTextContents()).toEqual(["Add a second banner", sample.issue.title]);
    expect((await page.locator("#totals dd").allInnerTexts()).slice(0, 4)).toEqual(["1", "1", "0", "2 of 3 tasks"]);
    await look(page, "runs");
    await page.getByRole("searchbox").fill("SECOND");
    await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
    expect(await page.locator("tbody strong").allTextContents()).toEqual(["Add a second banner"]);
  });

  test("each viewer sees only what is theirs, and lost access ends even an open page", async () => {
    const world = await aPlanInReview({
      pages: true,
      model: {
        planner: (conversation) =>
          conversation.assignment.includes('"remember"')
            ? call("remember", { note: "ready" })
            : sample.honestModel.planner(conversation),
      },
    });
    const { github, url: root } = world;
    const url = await runUrlOf(world);
    const browser = await aBrowser();
    const maintainer = await browser.newPage();
    await signIn(maintainer, url, "reviewer");
    await maintainer.getByText("Live", { exact: true }).waitFor();
    github.setPermission("reviewer", "triage");

    const answers = (page: Page, target: string) =>
      Promise.all(
        [target, `${target}/jobs/1`].flatMap((each) =>
          ["text/html", "text/event-stream"].map(async (accept) => {
            const response = await page.request.get(each, { headers: { accept } });
            return [response.status(), (await response.text()).replace(/next=[^"]*/, "")];
          }),
        ),
      );
    const missing = url.replace(/\d+\/1$/, "999/1");
    const stranger = await browser.newPage();
    await stranger.goto(root);
    expect(await stranger.locator("h1").innerText()).toBe("planfirst is running");
    expect(await stranger.content()).not.toMatch(/example-org|banner|scripted/);
    await look(stranger, "home-anyone");
    expect(await answers(stranger, url)).toEqual(await answers(stranger, missing));
    expect((await answers(stranger, url)).map(([status]) => status)).toEqual([401, 401, 401, 401]);

    await signIn(stranger, `${root}/runs`, "outsider");
    expect(await stranger.locator("main").innerText()).toMatch(/0 runs began.*There are no runs yet/s);
    expect(await answers(stranger, url)).toEqual(await answers(stranger, missing));
    expect((await answers(stranger, url)).map(([status]) => status)).toEqual([404, 404, 404, 404]);
    await stranger.goto(root);
    expect(await stranger.content()).not.toMatch(/example-org|Webhook address/);

    const operator = await browser.newPage();
    const { stdout: link } = await execa(process.execPath, [inject("planfirst"), "link"], { env: world.settings });
    expect((await operator.goto(`${link}x`)).status()).toBe(403);
    await operator.goto(link);
    await operator.locator("#doctor").getByText("GitHub knows the App as planfirst").waitFor();
    expect(await operator.locator("main").innerText()).toMatch(
      /example-org.*api\/github\/webhooks.*Last webhook\s+(just now|.* ago).*Install on GitHub.*scripted.*0 jobs running.*1 open run/s,
    );
    await look(operator, "home-operator");
    await operator.goto(url);
    await operator.getByRole("heading", { name: sample.issue.title, level: 1 }).waitFor();
    expect(world.log()).not.toMatch(/eyJhbGciOiJkaXIi|ghu_|code=/);

    await maintainer.getByRole("heading", { name: "Not found" }).waitFor();
  });

  test("text from issues, models and commands stays text, and secrets stay hidden", async () => {
    const markup = `"'><img src=x onerror=alert(1)><script>alert(2)</script>[a](javascript:alert(3))![b](http://example.com/b.png)`;
    let key = "";
    const world = await aPlanInReview({
      pages: true,
      model: {
        planner: writesPlan(
          sample.oneTaskPlan.replace("Add shout", `Add \`${markup}\``).replace("- Colours.", `- \`${markup}\``),
        ),
        implementer: ({ step }) =>
          step === 0
            ? call("run", { command: `cat <<'END'\n${markup} ${key}\nEND` })
            : writesFiles(
                { ...sample.solutions.T1, "src/shout.js": `// ${markup} ${key}\nthrow new Error(\`${markup}\`);\n` },
                { summary: `${markup} ${key} ${"w".repeat(400)}` },
              ),
      },
    });
    const { maintainer, pull } = world;
    key = world.model.apiKey;
    const page = await (await aBrowser()).newPage();
    const requested = [];
    page.on("request", (request) => requested.push(new URL(request.url()).hostname));
    await signIn(page, await runUrlOf(world), "maintainer");
    await maintainer.approve(pull);
    await page.getByRole("link", { name: "Decide on GitHub" }).waitFor();
    await maintainer.openIssue(`${markup} ${key}`, markup, ["plan first"]);
    await world.settled();

    async function expectOnlyText(name: string) {
      await page.evaluate("for (const each of document.querySelectorAll('details')) each.open = true");
      expect(await page.locator("main").innerText()).toContain("<script>alert(2)</script>");
      expect(await page.locator("main img, main script, a[href^=javascript], [onerror]").count()).toBe(0);
      expect(await page.content()).not.toContain(key);
      await look(page, name);
    }
    await expectOnlyText("hostile-run");
    await page.reload();
    await expectOnlyText("hostile-run");
    await page.locator("#timeline").getByRole("link", { name: "T1", exact: true }).click();
    await until("the job's page is shown", () => page.locator("#steps").isVisible());
    await expectOnlyText("hostile-job");
    await page.goto(`${world.url}/runs?${new URLSearchParams({ q: "<script>", page: markup, show: markup })}`);
    await expectOnlyText("hostile-list");
    expect(new Set(requested)).toEqual(new Set(["127.0.0.1"]));
  });
});
