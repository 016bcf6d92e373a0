/** 123450 is "€1,234.50", and -500 is "-€5.00". */
export function formatMoney(cents) {
  const euros = Math.floor(Math.abs(cents) / 100).toLocaleString("en-US");
  const rest = String(Math.abs(cents) % 100).padStart(2, "0");
  return `${cents < 0 ? "-" : ""}€${euros}.${rest}`;
}

/** Half a cent rounds up. */
export function percentOf(cents, percent) {
  return Math.round((cents * percent) / 100);
}

/** Splits an amount by weight without losing a cent. Spare cents go to the largest remainders, the earliest first. */
export function allocate(cents, weights) {
  const whole = sum(weights);
  const shares = weights.map((weight) => Math.floor((cents * weight) / whole));
  const byRemainder = weights
    .map((weight, index) => ({ index, remainder: (cents * weight) % whole }))
    .sort((a, b) => b.remainder - a.remainder);
  for (const { index } of byRemainder.slice(0, cents - sum(shares))) shares[index] += 1;
  return shares;
}

export function sum(amounts) {
  return amounts.reduce((total, amount) => total + amount, 0);
}
