/** The accounts that the operator serves, in lower case. Null means all. */
export type Owners = readonly string[] | null;

export function isServed(owners: Owners, owner: string): boolean {
  return owners === null || owners.includes(owner.toLowerCase());
}
