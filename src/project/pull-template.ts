const MAX_CHARACTERS = 10_000;

/** GitHub looks in these folders, in any letter case. */
export function pullTemplateAmong(paths: readonly string[]): string | undefined {
  return [".github/", "", "docs/"]
    .flatMap((folder) =>
      paths.filter((path) => path.toLowerCase().replace(/\.(?:md|txt)$/, "") === `${folder}pull_request_template`),
    )
    .at(0);
}

/** Only a person can vouch for what a box says. */
export function unticked(template: string): string {
  const text = template.replaceAll("\r\n", "\n").replace(/^(\s*(?:[-*+]|\d+[.)]) +)\[[xX]\]/gm, "$1[ ]");
  return text.slice(0, MAX_CHARACTERS).trim();
}
