import type { Route } from "../http/route.ts";
import { appRoutes } from "./apps.ts";
import { checkWriteRoutes } from "./check-writes.ts";
import { checkRoutes } from "./checks.ts";
import { commentRoutes } from "./comments.ts";
import { commitRoutes } from "./commits.ts";
import { contentRoutes } from "./contents.ts";
import { deliveryRoutes } from "./deliveries.ts";
import { gitDataRoutes } from "./git-data.ts";
import { issueRoutes } from "./issues.ts";
import { labelRoutes } from "./labels.ts";
import { manifestRoutes } from "./manifests.ts";
import { mergeRoutes } from "./merges.ts";
import { pullRoutes } from "./pulls.ts";
import { reactionRoutes } from "./reactions.ts";
import { refRoutes } from "./refs.ts";
import { reviewCommentRoutes } from "./review-comments.ts";
import { reviewRequestRoutes } from "./review-requests.ts";
import { reviewRoutes } from "./reviews.ts";
import { settingsRoutes } from "./settings.ts";
import { statusRoutes } from "./statuses.ts";

/** Longest first: a `{ref}` may hold slashes, so `commits/{ref}` would also match `commits/{ref}/check-runs`. */
export const ROUTES: Route[] = [
  ...appRoutes,
  ...manifestRoutes,
  ...settingsRoutes,
  ...deliveryRoutes,
  ...issueRoutes,
  ...labelRoutes,
  ...commentRoutes,
  ...reactionRoutes,
  ...pullRoutes,
  ...mergeRoutes,
  ...reviewRequestRoutes,
  ...reviewRoutes,
  ...reviewCommentRoutes,
  ...refRoutes,
  ...gitDataRoutes,
  ...contentRoutes,
  ...commitRoutes,
  ...checkRoutes,
  ...checkWriteRoutes,
  ...statusRoutes,
].sort((a, b) => b.name.length - a.name.length);
