import type { Sha } from "../git/objects.ts";
import { commitStyleOf } from "../project/commit-style.ts";
import { pullTemplateAmong, unticked } from "../project/pull-template.ts";
import type { Planned } from "../run/result.ts";
import type { JobContext } from "./context.ts";

export type Customs = NonNullable<Planned["customs"]>;

/** How the repository words its commits and pull requests. */
export async function customsOf(
  { clone, settings }: Pick<JobContext, "clone" | "settings">,
  base: Sha,
): Promise<Customs> {
  const paths = (await clone.entries(base)).map(({ path }) => path);
  const template = pullTemplateAmong(paths);
  const [text = ""] = Object.values(await clone.texts(base, template ? [template] : []));
  const commitStyle = settings.commitStyle ?? commitStyleOf(paths, await clone.subjects(base));
  return { commitStyle, pullTemplate: unticked(text) };
}
