/** What the operator types to start planfirst. In a clone, which `npm start` runs, it is not on their PATH. */
export function commandName(environment = process.env): string {
  return environment.npm_command ? "npx planfirst" : "planfirst";
}
