import { splitCodeSpans } from "./markdown/inline.ts";

/**
 * The plan that a person finishes by hand. What they must write is left blank, never filled with an example, so the
 * lint lists it and the skeleton cannot be approved as it stands.
 */
export function planSkeleton(title: string): string {
  return `# ${asHeading(title)}

## Open questions

None.

## Context

## Approach

## Out of scope

None.

## Reuse

None.

## Risks

None.

## Tasks

### T1:

- Edit:
- Estimate:
- Verify:

## Verification

- Verify:
`;
}

/** An issue's title on one line, with nothing in it that Markdown would hide. */
function asHeading(title: string): string {
  const visible = title.replace(/\p{Default_Ignorable_Code_Point}/gu, "").replace(/[\s\p{Cc}]+/gu, " ");
  return splitCodeSpans(visible.trim())
    .map((span) => (span.kind === "code" ? span.source : span.source.replace(/[\\<]|(?<=^| )#(?=#*$)/g, "\\$&")))
    .join("");
}
