// The arithmetic of harness/stats, for a page that may load no library.
"use strict";

const share = (count, total) => (total ? count / total : null);
const rounded = (value) => Number(value.toFixed(12));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

// Where a rising function of a positive number reaches `goal`.
function solve(rising, goal) {
  let low = 0;
  let high = 1;
  while (rising(high) < goal && high < 1e12) high *= 2;
  for (let step = 0; step < 100; step++) {
    const middle = (low + high) / 2;
    if (rising(middle) < goal) low = middle;
    else high = middle;
  }
  return high;
}

// P(|Z| < z), from the series of the normal distribution's integral.
function normalWithin(z) {
  let total = 0;
  for (let term = z, k = 3; total + term !== total; term *= (z * z) / k, k += 2) total += term;
  return total * Math.sqrt(2 / Math.PI) * Math.exp((-z * z) / 2);
}

// P(|T| < t). With whole degrees of freedom it is a finite sum in the cosine of atan(t / sqrt(df)).
function studentWithin(t, df) {
  const angle = Math.atan(t / Math.sqrt(df));
  const cosine = Math.cos(angle);
  const odd = df % 2;
  let total = 0;
  for (let k = odd, term = odd ? cosine : 1; k <= df - 2; k += 2) {
    total += term;
    term *= (cosine * cosine * (k + 1)) / (k + 2);
  }
  return odd ? (2 / Math.PI) * (angle + Math.sin(angle) * total) : Math.sin(angle) * total;
}

function wilson(count, total, confidence) {
  if (!total) return { lower: null, upper: null };
  const z = solve(normalWithin, confidence);
  const p = count / total;
  const centre = p + (z * z) / (2 * total);
  const reach = z * Math.sqrt((p * (1 - p)) / total + (z * z) / (4 * total * total));
  const end = (sign) => rounded(Math.min(1, Math.max(0, (centre + sign * reach) / (1 + (z * z) / total))));
  return { lower: end(-1), upper: end(1) };
}

// The Wilson upper bound on Korn and Graubard's effective sample size. `groups` holds each group's events.
function clusteredUpper(groups, confidence) {
  if (groups.length < 2) return null;
  const total = sum(groups.map((events) => events.length));
  const p = sum(groups.map(sum)) / total;
  const squares = sum(groups.map((events) => (sum(events) - p * events.length) ** 2));
  const variance = ((groups.length / (groups.length - 1)) * squares) / total ** 2;
  const critical = (df) => solve((t) => studentWithin(t, df), confidence);
  const independent = variance > 0 ? Math.min(total, (p * (1 - p)) / variance) : total;
  const size = independent * (critical(total - 1) / critical(groups.length - 1)) ** 2;
  return wilson(p * size, size, confidence).upper;
}
