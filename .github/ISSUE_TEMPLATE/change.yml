name: Change
description: Ask for a feature or a fix, in a way that can be planned.
body:
  - type: textarea
    id: goal
    attributes:
      label: What should change, and why
      description: For a fault, say what you did and what happened, and add the output of `planfirst doctor`.
    validations:
      required: true
  - type: textarea
    id: constraints
    attributes:
      label: Constraints
      description: What must keep working, and what must be used or avoided.
      placeholder: Stored runs must still open. No new dependency.
  - type: textarea
    id: scope
    attributes:
      label: Scope
      description: What belongs to this change, and what is left for later.
  - type: textarea
    id: verify
    attributes:
      label: How to verify it
      description: A command, a test or a few steps, with the result that you expect.
    validations:
      required: true
