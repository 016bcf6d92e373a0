import { run } from "probot";

// The baseline. It is plain JavaScript, so that no loader adds to its memory or its start.
await run((app) => app.on("issues", () => {}));
