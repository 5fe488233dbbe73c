// What each measure is. Its `value` comes from sums, and is null, a float for a ratio, or an exact decimal as a string.

import { lengthOf } from "./days.js";

export const magnitude = (amount) => (amount < 0 ? -amount : amount);
export const ratio = (part, whole, scale = 1) => (whole ? (Number(part) / Number(whole)) * scale : null);

/** Micros as a decimal, without passing through a float. */
export function decimal(micros) {
  const exact = BigInt(micros);
  const digits = String(magnitude(exact)).padStart(7, "0");
  return `${exact < 0n ? "-" : ""}${digits.slice(0, -6)}.${digits.slice(-6)}`;
}

export const moneyMeasure = (title, name) => ({ title, format: "money", value: (sums) => decimal(sums[name]) });
export const countMeasure = (title, name) => ({ title, format: "count", value: (sums) => String(sums[name]) });

export function ratioMeasure(title, format, part, whole, scale) {
  return { title, format, isRatio: true, value: (sums) => ratio(sums[part], sums[whole], scale) };
}

/** Nothing earns without impressions, so where something has, they weren't synced. */
function ifImpressionsAreKnown(measure) {
  return { ...measure, value: (sums) => (sums.revenue && !sums.impressions ? null : measure.value(sums)) };
}

export const REVENUE = moneyMeasure("Revenue", "revenue");
export const IMPRESSIONS = ifImpressionsAreKnown(countMeasure("Impressions", "impressions"));
export const ECPM = ratioMeasure("eCPM", "price", "revenue", "impressions", 1e-3);
export const MATCH_RATE = ratioMeasure("Match rate", "finePercent", "matched", "requests");
export const SHOW_RATE = ifImpressionsAreKnown(ratioMeasure("Show rate", "percent", "impressions", "matched"));
export const HEADLINES = [REVENUE, IMPRESSIONS, ECPM, MATCH_RATE];

/**
 * Relative change, or the difference for a rate. Null where either side gives nothing to compare.
 * `now` and `before` are the sums over the two ranges of the comparison. Amounts are compared by the day.
 */
export function changeIn(measure, { now, before }, comparison) {
  const valueNow = measure.value(now);
  const valueBefore = measure.value(before);
  if (valueNow === null || valueBefore === null) return null;
  if (measure === MATCH_RATE) return valueNow - valueBefore;
  const scale = measure.isRatio ? 1 : lengthOf(comparison.now) / lengthOf(comparison.before);
  return ratio(valueNow - valueBefore * scale, Math.abs(valueBefore * scale));
}

/** In micros. As in `admob explain`, the earlier revenue is first brought to as many days as the later has. */
export function revenueChange({ now, before }, comparison) {
  return now.revenue - (before.revenue * BigInt(lengthOf(comparison.now))) / BigInt(lengthOf(comparison.before));
}
