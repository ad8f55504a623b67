// The arithmetic of harness/stats, for a page that may load no library.
"use strict";

const share = (count, total) => (total ? count / total : null);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const known = (values) => values.filter((value) => value !== null);
const MEAN_DIGITS = 6;

// As Python rounds. An exact tie, which is an odd multiple of this power of two, goes to the even digit.
function rounded(value, digits = 12) {
  const text = value.toFixed(digits);
  const tieWentOdd = Math.abs(value * 2 ** (digits + 1)) % 2 === 1 && text.at(-1) % 2 === 1;
  return Number(tieWentOdd ? text.slice(0, -1) + (text.at(-1) - 1) : text);
}

// Summed without error, as Python's fmean does: a last bit decides how a mean is rounded.
function exactMean(values) {
  const scale = 2 ** 200;
  return Number(values.reduce((total, value) => total + BigInt(Math.round(value * scale)), 0n)) / scale / values.length;
}

const mean = (values) => (known(values).length ? rounded(exactMean(known(values)), MEAN_DIGITS) : null);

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

const studentCritical = (df, confidence) => solve((t) => studentWithin(t, df), confidence);

// Student's interval for the mean of paired differences.
function gainInterval(gains, confidence) {
  const n = gains.length;
  if (n < 2) return { gain: mean(gains), gain_lower: null, gain_upper: null };
  const shifted = gains.map((gain) => gain - gains[0]); // So that equal gains have no spread at all.
  const centre = sum(shifted) / n;
  const half = studentCritical(n - 1, confidence) * Math.sqrt(sum(shifted.map((gain) => (gain - centre) ** 2)) / (n - 1) / n);
  const end = (sign) => rounded(Math.min(1, Math.max(-1, exactMean(gains) + sign * half)), MEAN_DIGITS);
  return { gain: mean(gains), gain_lower: end(-1), gain_upper: end(1) };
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
  const independent = variance > 0 ? Math.min(total, (p * (1 - p)) / variance) : total;
  const size = independent * (studentCritical(total - 1, confidence) / studentCritical(groups.length - 1, confidence)) ** 2;
  return wilson(p * size, size, confidence).upper;
}
