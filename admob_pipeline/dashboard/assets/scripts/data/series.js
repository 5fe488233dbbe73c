// Sums the series that series.py wrote.

/** The member under which a series holds an account's remainder: AdMob's total for a day, less the report's rows. */
const REMAINDER = "remainder";

export const isRemainder = (series) => series.member === REMAINDER;

function daysOf(steps) {
  const days = JSON.parse(`[${steps}]`);
  for (let index = 1; index < days.length; index += 1) days[index] += days[index - 1];
  return days;
}

/** A series is split when it is first shown, as most of a large studio's never are. */
function parsed(series) {
  series.parsed ??= {
    days: daysOf(series.steps),
    columns: Object.entries(series.measures).map(([name, text]) => [name, text.split(",")]),
  };
  return series.parsed;
}

/** Sums of measures, by name. One that nothing was added to is zero. */
const newSums = () => new Proxy({}, { get: (sums, name) => sums[name] ?? 0n });

export function addUp(parts) {
  const sums = newSums();
  for (const part of parts) {
    for (const name of Object.keys(part)) sums[name] += BigInt(part[name]);
  }
  return sums;
}

export function subtract(whole, part) {
  const sums = addUp([whole]);
  for (const name of Object.keys(part)) sums[name] -= part[name];
  return sums;
}

export function sumOver(allSeries, { start, end }) {
  const sums = newSums();
  for (const { days, columns } of allSeries.map(parsed)) {
    const first = days.findIndex((day) => day >= start);
    const last = days.findLastIndex((day) => day <= end);
    if (first < 0) continue;
    for (const [name, values] of columns) {
      sums[name] += values.slice(first, last + 1).reduce((sum, value) => sum + BigInt(value), 0n);
    }
  }
  return sums;
}

/** The sums of each day of a range, oldest first. */
export function sumDaily(allSeries, { start, end }) {
  const daily = Array.from({ length: end - start + 1 }, newSums);
  for (const { days, columns } of allSeries.map(parsed)) {
    for (const [name, values] of columns) {
      days.forEach((day, index) => {
        if (day >= start && day <= end) daily[day - start][name] += BigInt(values[index]);
      });
    }
  }
  return daily;
}

/** The days of a range on which the series' revenue isn't zero. */
export function daysWithRevenue(allSeries, range) {
  if (!allSeries.length) return [];
  return sumDaily(allSeries, range).flatMap(({ revenue }, index) => (revenue ? [range.start + index] : []));
}

/** The last day on which any of the series has a row. */
export const lastDayOf = (allSeries) => Math.max(...allSeries.map((series) => parsed(series).days.at(-1)));
