import { history } from "./git.ts";
import { type Person, person } from "./person.ts";
import { CONTESTED_FILE, mended, reworded, withLintError } from "./project.ts";
import { ISSUE, MAINTAINERS, OUTSIDER, type World } from "./world.ts";

type WeightedAction = [weight: number, act: () => unknown];

/**
 * Someone does something that GitHub allows, sensible or not. The weights keep most runs going forward. A history's
 * `habits` multiply them, so that what is rare overall happens again and again in some.
 */
export function actAtRandom(world: World, habits: number[]) {
  const { random, branch } = world;
  const writer = person(world, random.pick(MAINTAINERS));
  const anyone = random.chance(0.15) ? person(world, OUTSIDER) : writer;
  const isOpen = branch?.pull?.state === "open";
  const possible = [
    ...onTheIssue(world, anyone, writer, isOpen),
    ...(isOpen ? [...inReview(world, anyone, writer), ...onTheBranch(world, writer)] : []),
  ];
  random.weighted(possible.map(([weight, act], index) => [weight * habits[index], act]))();
}

function onTheIssue(world: World, anyone: Person, writer: Person, hasPull: boolean): WeightedAction[] {
  const { random, issue, branch } = world;
  const labelled = issue.labels.length > 0;
  const command = () => {
    const target = random.pick(["", "", " T1", " T1", " T2", " Verification", " Follow-up", " CI", " Conflict"]);
    const words = [`retry${target}`, `retry${target}`, `skip${target}`, `accept${target}`, "stop", "resume", "status"];
    anyone.command(random.pick(words));
  };
  return [
    [labelled ? 0 : hasPull ? 4 : 20, anyone.label],
    [labelled ? 0.3 : 0, writer.unlabel],
    [hasPull ? 0.3 : 2, anyone.askForPlan],
    [hasPull ? 0.3 : 3, () => anyone.say(ISSUE, "All of them.")],
    [hasPull ? 6 : 1, command],
    [0.3, () => anyone.command("quit")],
    [issue.open ? 0.2 : 20, () => writer.setIssue(!issue.open)],
    [world.settingsAreBroken ? 8 : 0.2, () => writer.setSettings(!world.settingsAreBroken)],
    [1, () => writer.pushToMain({ "README.md": `${world.step}` }, "unrelated work")],
    [branch?.head && branch.pull?.state === "closed" ? 1 : 0, () => writer.setPull("open")],
  ];
}

function inReview(world: World, anyone: Person, writer: Person): WeightedAction[] {
  const { random, branch } = world;
  const { pull, head, planPath } = branch;
  const paths = Object.keys(head.tree).filter((path) => path === planPath || path.startsWith("src/t"));
  const places = [...paths, ...paths, ...pull.threads.filter(({ path }) => paths.includes(path))];
  const some = (count: number) => (places.length > 0 ? Array.from({ length: count }, () => random.pick(places)) : []);
  const earlier = [...history(head), ...branch.removed.keys()].filter(({ tree }) => planPath in tree);
  const editable = world
    .actionsOn(branch, "feedback")
    .filter((action) => action.comment !== action.review && action.comment.body.includes(action.text));
  const standing = pull.reviews.filter(({ state }) => state === "approved" || state === "changes_requested");
  const buttons = world.checksOn(head).flatMap((check) => check.buttons.map(({ identifier }) => [check, identifier]));
  const overall = world.checksOn(head).find(({ target }) => target === null);
  const awaitsReview = overall?.title.includes("review");
  return [
    [awaitsReview ? 30 : 3, () => anyone.review("approved")],
    [3, () => anyone.review("approved", { withBody: random.chance(0.5), on: some(1) })],
    [earlier.length > 1 ? 2 : 0, () => anyone.review("approved", { commit: random.pick(earlier) })],
    [4, () => anyone.review("commented", { withBody: random.chance(0.3), on: some(random.between(1, 3)) })],
    [2, () => anyone.review("changes_requested", { withBody: true, on: some(random.between(0, 1)) })],
    [2, anyone.giveFeedback],
    [0.5, () => anyone.say(pull.number, "Nice.")],
    [editable.length > 0 ? 2 : 0, () => writer.editFeedback(random.pick(editable))],
    [standing.length > 0 ? 1.5 : 0, () => writer.dismiss(random.pick(standing))],
    [buttons.length > 0 ? 15 : 0, () => anyone.click(...random.pick(buttons))],
    [0.3, () => writer.setPull("closed")],
    [pull.draft ? 0 : 1, () => writer.setPull("merged")],
  ];
}

function onTheBranch(world: World, writer: Person): WeightedAction[] {
  const { random, branch } = world;
  const { head, planPath } = branch;
  const plan = head.tree[planPath];
  const editPlan = (text: string | undefined, what: string) => () => writer.push({ [planPath]: text }, what);
  const pushCode = () => {
    const quality = random.pick(["good", "good", "bad", "good but harmful"]);
    writer.push({ [random.pick(["src/t1.js", "src/t2.js", "src/other.js"])]: `${quality} ${world.step}` }, quality);
  };
  const onMain = history(world.main);
  const earlier = [...history(head)].filter((commit) => commit !== head && !onMain.has(commit));
  const amend = () => writer.forcePush(world.commit(head.parents, head.tree, "maintainer"), `${head.sha}, amended`);
  return [
    [plan ? 2 : 0, () => editPlan(reworded(mended(plan), random), "rewords the plan")()],
    [plan ? 0.3 : 0, () => editPlan(withLintError(plan), "breaks the plan")()],
    [0.3, plan ? editPlan(undefined, "deletes the plan") : editPlan(world.plan, "restores the plan")],
    [3, pushCode],
    [earlier.length > 0 ? 2 : 0, () => writer.forcePush(random.pick(earlier), "an earlier commit")],
    [0.7, amend],
    [0.2, writer.deleteBranch],
    [branch.pull.draft ? 1 : 6, () => writer.reportCi(head, random.chance(0.8))],
    [0.7, () => writer.reportCi(world.main, true)],
    [
      CONTESTED_FILE in head.tree ? 4 : 0,
      () => writer.pushToMain({ [CONTESTED_FILE]: `good on main ${world.step}` }, "a conflict"),
    ],
  ];
}
