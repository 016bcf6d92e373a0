/** Where GitHub's schemas disagree with what GitHub sends. Each pattern matches the text of a violation. */
export const EXCEPTIONS: RegExp[] = [
  // An installation's account is a user or an enterprise, and the schema demands both at once.
  /installations? 200: (\/installations)?(\/\d+)?\/account must have required property '(name|slug|created_at|updated_at)'$/,
  // A commit's address is any text. An app's own holds `[bot]`.
  /\/(author|committer)\/email must match format "email"$/,
  // A label may have no description, as every other schema of a label says.
  /\/labels\/\d+\/description must be string$/,
  // An outdated comment has a null `line` and `position`.
  /\/pulls\/.* 20[01]: (\/\d+)?\/(line|position) must be integer$/,
  // A check suite's list of the events that an app can subscribe to is older than `merge_group`.
  /^check_suite\.rerequested payload: \/check_suite\/app\/events\/\d+ must be equal to one of the allowed values$/,
  // Some errors must match exactly one of two schemas, of which one accepts all that the other does.
  / 4\d\d: \/ must match exactly one schema in oneOf$/,
];
