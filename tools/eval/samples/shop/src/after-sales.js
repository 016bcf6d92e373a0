import { addDays, addMonths } from "./dates.js";

export function lastDayToReturn(deliveredOn) {
  return addDays(deliveredOn, 14);
}

export function warrantyEnds(deliveredOn) {
  return addMonths(deliveredOn, 24);
}
