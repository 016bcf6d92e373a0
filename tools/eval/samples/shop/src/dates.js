// Dates are strings such as "2025-03-31", with no time and no zone.

export function addDays(date, days) {
  const [year, month, day] = partsOf(date);
  return format(Date.UTC(year, month - 1, day + days));
}

/** A day that the month lacks becomes its last day. */
export function addMonths(date, months) {
  const [year, month, day] = partsOf(date);
  const lastDay = new Date(Date.UTC(year, month + months, 0)).getUTCDate();
  return format(Date.UTC(year, month - 1 + months, Math.min(day, lastDay)));
}

function partsOf(date) {
  return date.split("-").map(Number);
}

function format(time) {
  return new Date(time).toISOString().slice(0, 10);
}
