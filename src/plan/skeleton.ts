/**
 * The plan that a person finishes by hand. What they must write is left blank, never filled with an example, so the
 * lint lists it and the skeleton cannot be approved as it stands.
 */
export function planSkeleton(title: string): string {
  const heading = title
    .replace(/[\s\p{Cc}]+/gu, " ")
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .replace(/[\\`*_<[]|#(?=#* *$)/g, "\\$&")
    .trim();
  return `# ${heading}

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
