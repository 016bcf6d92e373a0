import type { Figure } from "./figure.ts";
import { comments } from "./rows/comments.ts";
import { crowd, newcomer } from "./rows/crowd.ts";
import { files } from "./rows/files.ts";
import { idle } from "./rows/idle.ts";
import { implementing, realistic, suites } from "./rows/implementing.ts";
import { installs } from "./rows/installs.ts";
import { latency } from "./rows/latency.ts";
import { output } from "./rows/output.ts";
import { overlap } from "./rows/overlap.ts";
import { pages } from "./rows/pages.ts";
import { planning } from "./rows/planning.ts";
import { prefix } from "./rows/prefix.ts";
import { reaction } from "./rows/reaction.ts";
import { replayed } from "./rows/replay.ts";
import { requests } from "./rows/requests.ts";
import { runs } from "./rows/runs.ts";
import { sweep } from "./rows/sweep.ts";
import { webhooks } from "./rows/webhooks.ts";
import { workers } from "./rows/workers.ts";

/** Each is given the compiled `planfirst` command, and starts and removes all that it needs. */
export const rows: Record<string, (main: string, options?: object) => Promise<Figure[]>> = {
  webhooks,
  reaction,
  planning,
  implementing,
  paced: (main) => implementing(main, { paced: true }),
  realistic,
  suites,
  overlap,
  latency,
  newcomer,
  crowd,
  replay: (_, options) => replayed(options),
  installs,
  requests,
  prefix,
  idle,
  files,
  runs,
  sweep,
  comments,
  output,
  workers,
  pages,
};
