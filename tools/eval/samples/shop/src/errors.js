/** Something that the customer can put right. Its message is shown at the checkout. */
export class OrderError extends Error {
  name = "OrderError";
}
