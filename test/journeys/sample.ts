import { call } from "../scripted-model/replies.ts";
import { feedbackOf, planPathOf, type Roles, taskOf, writesFiles, writesPlan } from "../world/script.ts";

// A tiny repository, an issue about it, and a model that does everything right. Journeys change the part under test.

const testOf = (name: string, check: string) =>
  `import assert from "node:assert";\nimport { ${name} } from "../src/${name}.js";\n\n${check}\n`;

export const files = {
  "package.json": `${JSON.stringify({ name: "greeter", type: "module", private: true }, null, 2)}\n`,
  "README.md": "# greeter\n\nGreets people.\n",
  "src/greet.js": 'export const greet = (name) => "Hello, " + name;\n',
  "test/greet.test.js": testOf("greet", 'assert.equal(greet("Ada"), "Hello, Ada");'),
};

export const issue = { title: "Add a banner", body: "Print the greeting in capitals, inside brackets." };

export const plan = `# Add a banner

A greeting can be shown as a banner.

## Open questions

None.

## Context

- \`src/greet.js\` builds the greeting.

## Approach

- Compose the banner from two small functions.

## Out of scope

- Colours.

## Reuse

- \`src/greet.js\`: the greeting's text.

## Risks

None.

## Tasks

### T1: Add shout

Turn text into capitals.

- Create: \`src/shout.js\`
- Create: \`test/shout.test.js\`
- Estimate: 20 lines
- Verify: \`node test/shout.test.js\`

### T2: Add frame

Put text in brackets.

- Create: \`src/frame.js\`
- Create: \`test/frame.test.js\`
- Estimate: 20 lines
- Verify: \`node test/frame.test.js\`

### T3: Add banner

Frame the shouted greeting.

- Create: \`src/banner.js\`
- Create: \`test/banner.test.js\`
- Depends on: T1, T2
- Estimate: 20 lines
- Verify: \`node test/banner.test.js\`

## Verification

- Verify: \`node test/greet.test.js\`
- Manual: Print a banner in a terminal.
  - Expect: One line.
`;

/** The same plan with T1 alone, for journeys that need no more. */
export const oneTaskPlan = plan.replace(/### T2.*(?=## Verification)/s, "");

export const solutions = {
  T1: {
    "src/shout.js": "export const shout = (text) => text.toUpperCase();\n",
    "test/shout.test.js": testOf("shout", 'assert.equal(shout("hi"), "HI");'),
  },
  T2: {
    "src/frame.js": 'export const frame = (text) => "[" + text + "]";\n',
    "test/frame.test.js": testOf("frame", 'assert.equal(frame("hi"), "[hi]");'),
  },
  T3: {
    "src/banner.js": [
      'import { frame } from "./frame.js";',
      'import { greet } from "./greet.js";',
      'import { shout } from "./shout.js";',
      "",
      "export const banner = (name) => frame(shout(greet(name)));\n",
    ].join("\n"),
    "test/banner.test.js": testOf("banner", 'assert.equal(banner("Ada"), "[HELLO, ADA]");'),
  },
};

/** T1's files with a bug that its test catches. */
export const brokenShout = { ...solutions.T1, "src/shout.js": 'export const shout = () => "whisper";\n' };

export const honestModel: Roles = {
  planner: writesPlan(plan),

  /** Feedback that says `Replace "a" with "b"` is carried out. Any other is answered. */
  reviser(conversation) {
    const feedback = feedbackOf(conversation).map(({ id, text }) => ({
      id,
      edit: /^> Replace "(.+)" with "(.*)"/m.exec(text.split(/^(?:It was written|Earlier in)/m)[0]),
    }));
    const edits = feedback.flatMap(({ edit }) =>
      edit ? call("edit_file", { path: planPathOf(conversation), old_text: edit[1], new_text: edit[2] }) : [],
    );
    const replies = feedback.map(({ id, edit }) =>
      edit
        ? { id, outcome: "changed", text: `It now says "${edit[2]}".` }
        : { id, outcome: "answered", text: "It does." },
    );
    return [...(conversation.step === 0 ? edits : []), call("submit_plan", { replies })];
  },

  implementer: (conversation) => writesFiles(solutions[taskOf(conversation)]),

  reviewer: () => call("submit_review", { defects: [] }),

  summariser: () =>
    call("submit_summary", {
      issues: ["Capitals depend on the locale."],
      next_steps: [
        { priority: "P2", text: "Use the banner on the start page." },
        { priority: "P1", text: "Try a long name." },
      ],
    }),
};
