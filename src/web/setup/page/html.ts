/** Markup that is safe as it stands. */
export type Html = { readonly markup: string };

type Part = Html | Html[] | string | number | false | null | undefined;

/** A template whose values stay text, also inside a quoted attribute. Only other markup goes in as it is. */
export function html(strings: TemplateStringsArray, ...parts: Part[]): Html {
  return { markup: String.raw({ raw: strings }, ...parts.map(render)) };
}

function render(part: Part): string {
  if (part === false || part === null || part === undefined) return "";
  if (Array.isArray(part)) return part.map(render).join("");
  if (typeof part === "object") return part.markup;
  return String(part).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}
