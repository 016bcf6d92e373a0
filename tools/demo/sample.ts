import { call } from "../../test/scripted-model/replies.ts";
import { attemptOf, byRole, planPathOf, taskOf, writesFiles } from "../../test/world/script.ts";

// The demo's repository and issue, and the model-written script that stands in for a model.

export const files = {
  "package.json": `${JSON.stringify({ name: "shop", type: "module", scripts: { test: "node --test" } }, null, 2)}\n`,
  "README.md": "# shop\n\nA shopping cart. All amounts are whole cents.\n",
  "src/cart.js": `export function total(items) {
  return items.reduce((sum, { cents, quantity }) => sum + cents * quantity, 0);
}
`,
  "test/cart.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/cart.js";

test("adds up the items", () => assert.equal(total([{ cents: 250, quantity: 2 }]), 500));
`,
};

export const issue = {
  title: "Support discount codes",
  body: "A customer who enters SPRING10 should pay 10% less. An unknown code must not pass unnoticed.",
};

export const feedback = "People type codes in lower case too. Accept any letter case, and test it.";

const plan = `# Support discount codes

A cart's total takes a discount code, and an unknown code is an error.

## Open questions

None.

## Context

- \`src/cart.js\` adds up whole cents, and knows no discounts.

## Approach

- Keep the codes in one table, in a module of their own.
- Round a discounted total to whole cents.

## Out of scope

- Codes that expire, and several codes at once.

## Reuse

- \`src/cart.js\`: \`total\` already gives the sum to discount.

## Risks

None.

## Tasks

### T1: Apply a code to an amount

\`discounted(cents, code)\` takes the code's percentage off, and throws for an unknown code.

- Create: \`src/discount.js\`
- Create: \`test/discount.test.js\`
- Estimate: 25 lines
- Verify: \`node --test test/discount.test.js\`

### T2: Take a code in the cart's total

\`total(items, code)\` applies the code if there is one.

- Edit: \`src/cart.js\`
- Edit: \`test/cart.test.js\`
- Depends on: T1
- Estimate: 20 lines
- Verify: \`node --test test/cart.test.js\`

## Verification

- Verify: \`npm test\`
`;

const discount = `const percentOff = new Map([["SPRING10", 10]]);

export function discounted(cents, code) {
  const percent = percentOff.get(code.toUpperCase());
  if (percent === undefined) throw new Error("Unknown discount code: " + code);
  return (cents * (100 - percent)) / 100;
}
`;

const discountTest = `import assert from "node:assert/strict";
import { test } from "node:test";
import { discounted } from "../src/discount.js";

test("rounds to whole cents", () => assert.equal(discounted(999, "SPRING10"), 899));
test("takes any letter case", () => assert.equal(discounted(1000, "spring10"), 900));
test("refuses an unknown code", () => assert.throws(() => discounted(1000, "NOPE"), /Unknown/));
`;

const cart = `import { discounted } from "./discount.js";

export function total(items, code) {
  const sum = items.reduce((sum, { cents, quantity }) => sum + cents * quantity, 0);
  return code === undefined ? sum : discounted(sum, code);
}
`;

const cartTest = `${files["test/cart.test.js"]}test("applies a code", () => assert.equal(total([{ cents: 250, quantity: 2 }], "SPRING10"), 450));\n`;

export const script = byRole({
  planner: (conversation) =>
    conversation.step === 0
      ? [call("read_file", { path: "src/cart.js" }), call("search", { pattern: "discount" })]
      : [call("write_file", { path: planPathOf(conversation), content: plan }), call("submit_plan")],

  reviser: (conversation) => [
    call("edit_file", {
      path: planPathOf(conversation),
      old_text: "throws for an unknown code.\n",
      new_text: "throws for an unknown code.\nCodes match in any letter case, and a test shows it.\n",
    }),
    call("submit_plan", {
      replies: [{ id: "F1", outcome: "changed", text: "T1 now matches codes in any letter case, with a test." }],
    }),
  ],

  implementer(conversation) {
    if (taskOf(conversation) === "T2") {
      return writesFiles(
        { "src/cart.js": cart, "test/cart.test.js": cartTest },
        { summary: "The total takes a code." },
      );
    }
    // The first attempt forgets to round, and says that all is well.
    if (attemptOf(conversation) === 1) {
      const work = { "src/discount.js": discount, "test/discount.test.js": discountTest };
      return writesFiles(work, { summary: "Done. All tests pass." });
    }
    const edit = {
      old_text: "(cents * (100 - percent)) / 100",
      new_text: "Math.round((cents * (100 - percent)) / 100)",
    };
    return [
      call("edit_file", { path: "src/discount.js", ...edit }),
      call("remember", { note: "Half a cent rounds up, in the shop's favour." }),
      call("finish_task", {
        summary: "10% off 999 gave 899.1, because nothing rounded. It now rounds to whole cents.",
      }),
    ];
  },

  reviewer: () => call("submit_review", { defects: [] }),

  summariser: () =>
    call("submit_summary", {
      issues: ["The codes are in the source, so a new one needs a deploy."],
      next_steps: [
        { priority: "P1", text: "Show the unknown-code error at the checkout." },
        { priority: "P3", text: "Add to AGENTS.md that amounts are whole cents." },
      ],
    }),
});
