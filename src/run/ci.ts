import { z } from "zod";

/** A failed check or commit status of someone else. Its texts come from outside, and may be empty. */
export type CiFailure = z.infer<typeof ciFailureSchema>;
export const ciFailureSchema = z.object({
  name: z.string(),
  /** One of this name fails on the base too. */
  onBase: z.boolean(),
  summary: z.string(),
  annotations: z.string().array(),
  /** The failing part. */
  log: z.string(),
});

/** The repository's own CI on one commit. */
export type CiReport = {
  failures: CiFailure[];
  /** Names each result that has ever come in, so that a read which lags behind a webhook can be told. */
  results: string[];
  /** The read permissions that the installation has not granted. */
  lacks: CiPermission[];
};

/** An App that was registered before these were asked for works without them. */
export const ciPermissions = { actions: "the logs of GitHub Actions", statuses: "commit statuses" };
export type CiPermission = keyof typeof ciPermissions;
