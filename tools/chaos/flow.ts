import { setTimeout as sleep } from "node:timers/promises";
import type { Arena } from "./arena.ts";
import type { Tally } from "./tally.ts";
import type { Variety } from "./variety.ts";

const LOOK_EVERY_MS = 700;
/** Only ends a hang. */
const PATIENCE_MS = 240_000;

/** What people did in one flow. Each `at`, `from` and `to` is a position in the stand-in's request log. */
export type Flow = {
  variety: Variety;
  issue: number;
  pull?: number;
  approvals: { commit: string; at: number }[];
  pushes: string[];
  /** `/plan <text>` comments. Those on lines are found through the API. */
  commands: string[];
  /** The phrases that the plan must hold in the end. */
  phrases: string[];
  /** From when the app showed that it had stopped or ended, to when it was resumed. */
  halted?: { from: number; to?: number };
  resumes: number;
  stuck?: string;
};

/** Label, feedback, approval, tasks, ready: as people would do it, who see only what GitHub shows. */
export async function playFlow(arena: Arena, variety: Variety, tally: Tally): Promise<Flow> {
  const issue = await arena.maintainer.openIssue(`Add ${variety.name}`, "Export the number one.");
  const flow: Flow = { variety, issue, approvals: [], pushes: [], commands: [], phrases: [], resumes: 0 };
  const steps = stepsOf(arena, flow, tally);
  try {
    await steps.askForPlan();
    await steps.giveFeedback();
    await steps.approvePlan();
    await steps.seeItThrough();
  } catch (error) {
    flow.stuck = error.message;
  }
  return flow;
}

function stepsOf({ github, maintainer, reviewer, outsider }: Arena, flow: Flow, tally: Tally) {
  const { variety, issue } = flow;
  const now = () => github.requests.length;

  async function approve(options = {}) {
    const commit = (await reviewer.pull(flow.pull)).head.sha;
    flow.approvals.push({ commit, at: now() });
    await reviewer.approve(flow.pull, { ...options, commit });
  }

  let obeyed: string;
  /** Watches the status until `isThere`, and does what it asks for on the way. */
  async function watch(what: string, isThere: (status: string) => unknown) {
    const on = flow.pull ?? issue;
    let status = "";
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(LOOK_EVERY_MS)) {
      const comment = (await maintainer.comments(on)).find(({ body }) => body.startsWith("### "));
      status = comment?.body ?? "";
      if (await isThere(status)) return status;
      if (obeyed === `${comment?.updated_at} ${status}`) continue;
      obeyed = `${comment?.updated_at} ${status}`;
      await obey(status, on);
    }
    throw new Error(`It never came to pass that ${what}. The status on #${on}:\n${status}`);
  }

  async function obey(status: string, on: number) {
    if (/never finished.*`\/plan resume`/.test(status)) {
      tally.add("people: resumed after five starts, as asked");
      flow.resumes++;
      await maintainer.say(on, "/plan resume");
    } else if (status.includes("approval must be given again")) {
      tally.add("people: approved again, as asked");
      await approve();
    }
  }

  /** The app may move the branch at the same moment. */
  async function push(files: Record<string, string>, tries = 5) {
    const { ref } = (await maintainer.pull(flow.pull)).head;
    return maintainer.push(ref, files).catch((error) => (tries > 1 ? push(files, tries - 1) : Promise.reject(error)));
  }

  return {
    async askForPlan() {
      await maintainer.label(issue);
      const pointer = await watch("a pull request opened", (status) => /are in #\d+/.test(status));
      flow.pull = Number(/are in #(\d+)/.exec(pointer)[1]);
    },

    async giveFeedback() {
      const edits = [
        ["Colours", "Colours and fonts"],
        ...(variety.feedback === "two lines" ? [["two small", "two tiny"]] : []),
      ];
      const remarks = edits.map(([on, wanted]) => ({ on, body: `Replace "${on}" with "${wanted}"` }));
      flow.phrases.push(...edits.map(([, wanted]) => wanted));
      if (variety.feedback === "command")
        flow.commands.push((await reviewer.say(flow.pull, `/plan ${remarks[0].body}`)).html_url);
      else await reviewer.comment(flow.pull, ...remarks);
      if (variety.outsiderApproves) await outsider.approve(flow.pull);
      await watch("the plan was revised", (status) => /^### Waiting for review.*latest revision/s.test(status));
    },

    async approvePlan() {
      if (variety.editsPlan) {
        flow.phrases.push("One short line");
        flow.pushes.push(await maintainer.editPlan(flow.pull, (text) => text.replace("One line", "One short line")));
      }
      await approve(
        variety.approvesWithNote ? { comments: [{ on: "Export the number", body: "Is it a constant?" }] } : {},
      );
      await watch("the work began", (status) => status.includes("Plan as approved"));
    },

    async seeItThrough() {
      const { afterApproval, name } = variety;
      if (afterApproval === "pushes") flow.pushes.push(await push({ [`docs/${name}.md`]: "By hand.\n" }));
      if (afterApproval === "closes") {
        await maintainer.octokit.rest.pulls.update({ ...maintainer.at, pull_number: flow.pull, state: "closed" });
        await watch("the run ended", (status) => status.startsWith("### Ended"));
        flow.halted = { from: now() };
        return;
      }
      if (afterApproval === "stops") {
        await maintainer.say(flow.pull, "/plan stop");
        await watch("the run stopped", (status) => status.includes("stopped this run"));
        const from = now();
        await sleep(3 * LOOK_EVERY_MS);
        flow.halted = { from, to: now() };
        await maintainer.say(flow.pull, "/plan resume");
      }
      await watch("the pull request got ready", async (status) => {
        if (!status.startsWith("### Verified")) return false;
        return (
          !(await maintainer.pull(flow.pull)).draft && (await maintainer.verdicts(flow.pull)).planfirst === "success"
        );
      });
    },
  };
}
