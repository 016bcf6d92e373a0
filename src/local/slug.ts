import slugify from "@sindresorhus/slugify";

/** Whole ASCII words, up to 40 characters. */
export function slugOf(title: string): string {
  const slug = slugify(title, { decamelize: false }).replace(/[^a-z0-9-]/g, "");
  return /^.{1,40}(?=-|$)/.exec(slug)?.[0] ?? slug.slice(0, 40);
}
