import type { Login } from "./issue.ts";

/** The accounts that the operator serves, in lower case. Null means all. */
export type Owners = readonly Login[] | null;

export function isServed(owners: Owners, owner: Login): boolean {
  return owners === null || owners.includes(owner.toLowerCase());
}

/** The app may not work on a repository, and trying again will not help until a person changes that. */
export class NoAccess extends Error {
  override readonly name = "NoAccess";
}
