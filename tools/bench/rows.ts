import type { Figure } from "./figure.ts";
import { comments } from "./rows/comments.ts";
import { files } from "./rows/files.ts";
import { idle } from "./rows/idle.ts";
import { implementing } from "./rows/implementing.ts";
import { installs } from "./rows/installs.ts";
import { output } from "./rows/output.ts";
import { pages } from "./rows/pages.ts";
import { planning } from "./rows/planning.ts";
import { prefix } from "./rows/prefix.ts";
import { reaction } from "./rows/reaction.ts";
import { requests } from "./rows/requests.ts";
import { runs } from "./rows/runs.ts";
import { webhooks } from "./rows/webhooks.ts";
import { workers } from "./rows/workers.ts";

/** Each is given the compiled `planfirst` command, and starts and removes all that it needs. */
export const rows: Record<string, (main: string) => Promise<Figure[]>> = {
  webhooks,
  reaction,
  planning,
  implementing,
  paced: (main) => implementing(main, { paced: true }),
  installs,
  requests,
  prefix,
  idle,
  files,
  runs,
  comments,
  output,
  workers,
  pages,
};
