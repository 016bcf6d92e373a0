import { parseSettings } from "../../src/config/repository-settings.ts";
import { settingsPath } from "../../src/config/settings.ts";
import { type GitHub, orNull, readFile } from "./github.ts";

/** Only reads. Rejects with the reason if one person could not finish the journey in this repository. */
export async function prepare(github: GitHub) {
  const { octokit, at } = github;
  const name = `${at.owner}/${at.repo}`;
  const repository = await octokit.rest.repos.get(at).catch(({ status, message }) => {
    if (status === 401) throw new Error("GitHub does not accept GITHUB_TOKEN. Make a new one.");
    if (status === 404) throw new Error(`There is no ${name} that GITHUB_TOKEN can see. Check the name and the token.`);
    throw new Error(`GitHub cannot be reached: ${message}. Check the network and GITHUB_API_URL.`);
  });
  const { permissions, default_branch: branch } = repository.data;
  if (!permissions?.push) throw new Error(`GITHUB_TOKEN's owner cannot write to ${name}. Use a maintainer's token.`);
  if (!(await orNull(octokit.rest.repos.getBranch({ ...at, branch })))) {
    throw new Error(`${name} has no commit. Add a README.`);
  }

  const { settings, problems } = parseSettings(await readFile(github, settingsPath, branch));
  if (problems.length > 0) throw new Error(`${settingsPath} has problems. Run \`planfirst doctor --repo ${name}\`.`);
  if (settings.approvals > 1)
    throw new Error(`You can give only one approval. Set \`approvals: 1\` in ${settingsPath}.`);
  const { label } = settings;
  return { label, isNewLabel: !(await orNull(octokit.rest.issues.getLabel({ ...at, name: label }))) };
}
