// What each measure is. Its `value` comes from sums, and is null, a float for a ratio, or an exact decimal as a string.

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

export const REVENUE = moneyMeasure("Revenue", "revenue");
export const IMPRESSIONS = countMeasure("Impressions", "impressions");
export const ECPM = ratioMeasure("eCPM", "price", "revenue", "impressions", 1e-3);
export const MATCH_RATE = ratioMeasure("Match rate", "finePercent", "matched", "requests");
export const SHOW_RATE = ratioMeasure("Show rate", "percent", "impressions", "matched");
export const HEADLINES = [REVENUE, IMPRESSIONS, ECPM, MATCH_RATE];

/** Relative change, or the difference for a rate. Null where either side gives nothing to compare. */
export function changeIn(measure, sumsNow, sumsBefore) {
  const now = measure.value(sumsNow);
  const before = measure.value(sumsBefore);
  if (now === null || before === null) return null;
  return measure === MATCH_RATE ? now - before : ratio(now - before, Math.abs(before));
}
