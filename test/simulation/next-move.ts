import { pullInStatus } from "./at-rest.ts";
import { person } from "./person.ts";
import { harmfulFiles, mended, parse } from "./project.ts";
import { ISSUE, MAINTAINERS, type World } from "./world.ts";

/** The moves that a status names, read as a person would read them. Each one should get the run going. */
export function movesNamedIn(wholeStatus: string, world: World): (() => void)[] {
  const [status] = wholeStatus.split("**Before you approve**");
  const here = pullInStatus(world) ?? ISSUE;
  const { random, branch } = world;
  const someone = person(world, random.pick(MAINTAINERS));
  const everyone = MAINTAINERS.map((login) => person(world, login));
  const tree = branch?.head?.tree ?? {};
  const plan = tree[branch?.planPath];
  const standing = (state: string) => branch.pull.reviews.filter((review) => review.state === state);
  const pushFix = () => {
    const paths = [...harmfulFiles(tree), ...parse(plan ?? world.plan).plan.tasks.map(({ files }) => files[0].path)];
    someone.push(Object.fromEntries(paths.map((path) => [path, `good ${world.step}`])), "a fix");
  };

  // While one of these stands, nothing else that the status names can work.
  if (/has problems/.test(status)) return [() => someone.setSettings(false)];
  if (/stopped this run/.test(status)) return [() => someone.command("resume", here)];

  const byHand = /Push (?:a fix|the task's changes yourself) and comment `\/plan (retry \w+)`/.exec(status)?.[1];
  const commands = [...status.matchAll(/`\/plan ((?:retry|skip|accept|resume)[^`<]*)/g)].map(([, words]) =>
    words.trim(),
  );
  const phrases: [RegExp, () => void][] = [
    [/reply on this issue/, () => someone.say(ISSUE, "All of them.")],
    [/approve this pull request/, () => everyone.forEach((each) => void each.review("approved"))],
    [/their review must be dismissed/, () => standing("changes_requested").forEach(someone.dismiss)],
    [/until someone dismisses it/, () => standing("approved").forEach(someone.dismiss)],
    [/Restore it/, () => someone.push({ [branch.planPath]: world.plan }, "restores the plan")],
    [/`\/plan <text>` to have it written again/, someone.giveFeedback],
    [/Edit the file/, () => someone.push({ [branch.planPath]: mended(plan) }, "mends the plan")],
    [/or comment on it/, () => someone.review("commented", { on: [branch.planPath] })],
    [/Push a fix,/, pushFix],
  ];
  return [
    ...phrases.filter(([phrase]) => phrase.test(status)).map(([, move]) => move),
    ...commands.map((words) => () => {
      if (words === byHand) pushFix();
      someone.command(words, here);
    }),
  ];
}

/** What an ended run says to do for a new one. Undefined if it names nothing. */
export function restartNamedIn(status: string, world: World) {
  const someone = person(world, MAINTAINERS[0]);
  if (!/To start afresh|To plan what is left/.test(status)) return undefined;
  return () => {
    if (!world.issue.open) someone.setIssue(true);
    if (!/label the issue/.test(status)) return someone.askForPlan();
    if (world.issue.labels.length > 0) someone.unlabel();
    someone.label();
  };
}
