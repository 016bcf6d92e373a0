import { randomBytes } from "node:crypto";
import { checkResponsesRequest, sealed } from "./check-responses-request.ts";
import { type Conversation, extendsBody, tokensIn } from "./conversation.ts";
import type { Said } from "./replies.ts";

export const responses = { check: checkResponsesRequest, write };

/** Each reply begins with reasoning. An earlier request that this one extends counts as cached. */
function write({ text, calls }: Said, conversation: Conversation, requests: Conversation[]): object {
  const { model, body } = conversation;
  const reply = randomBytes(8).toString("hex");
  const content = [{ type: "output_text", text: text ?? "", annotations: [] }];
  const said =
    calls.length > 0
      ? calls.map(({ id, ...rest }, at) => ({
          id: `fc_${reply}_${at + 1}`,
          type: "function_call",
          call_id: id,
          ...rest,
        }))
      : [{ id: `msg_${reply}_1`, type: "message", role: "assistant", phase: "final_answer", content }];
  const id = `rs_${reply}_0`;
  const reasoning = { id, type: "reasoning", summary: [], encrypted_content: sealed(id, model) };

  const input = tokensIn(conversation.text);
  const cached = tokensIn(requests.findLast((earlier) => extendsBody(body, earlier.body))?.text ?? "");
  const output = tokensIn(JSON.stringify(said));
  return {
    id: `resp_${reply}`,
    object: "response",
    created_at: Math.floor(Date.now() / 1000),
    status: "completed",
    error: null,
    incomplete_details: null,
    model,
    output: [reasoning, ...said.map((item) => ({ ...item, status: "completed" }))],
    usage: {
      input_tokens: input,
      input_tokens_details: { cached_tokens: cached },
      output_tokens: output,
      total_tokens: input + output,
    },
  };
}
