// Text from issues, comments, commands and the model passes through one of these before the app posts it.
// The results are for places where GitHub reads Markdown, which a line of raw HTML such as `<summary>` is not.
export { commitText } from "./text/commit-text.ts";
export { keepEnd, keepStart } from "./text/cut.ts";
export { fenced } from "./text/fenced.ts";
export { code, inline } from "./text/inline.ts";
export { prose } from "./text/prose.ts";
