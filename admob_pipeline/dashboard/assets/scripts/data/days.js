// A day is a count from 1970-01-01. A range has a `start` and an `end`, and both are in it.

export const DAY_MS = 86_400_000;

export const isoDate = (day) => new Date(day * DAY_MS).toISOString().slice(0, 10);
export const isWithin = (day, { start, end }) => day >= start && day <= end;
export const lengthOf = ({ start, end }) => Math.max(end - start + 1, 0);
export const daysOf = (range) => Array.from({ length: lengthOf(range) }, (_, index) => range.start + index);

/** From YYYY-MM-DD. Anything else is NaN, even February 31, which browsers read as a day in March. */
export function dayOf(text) {
  const day = Date.parse(text) / DAY_MS;
  return Number.isInteger(day) && isoDate(day) === text ? day : Number.NaN;
}

const firstOf = (year, month) => Date.UTC(year, month, 1) / DAY_MS;

/** The calendar month, quarter or year that holds the day: `months` is 1, 3 or 12. */
export function calendarRange(day, months) {
  const date = new Date(day * DAY_MS);
  const year = date.getUTCFullYear();
  const month = date.getUTCMonth() - (date.getUTCMonth() % months);
  return { start: firstOf(year, month), end: firstOf(year, month + months) - 1 };
}

export const monthOf = (day) => calendarRange(day, 1);

/** The same date, or the last day of a month that is too short to have it. */
export function monthsEarlier(day, months) {
  const date = new Date(day * DAY_MS);
  const month = monthOf(firstOf(date.getUTCFullYear(), date.getUTCMonth() - months));
  return Math.min(month.start + date.getUTCDate() - 1, month.end);
}

/** How many calendar months the range is made of, or 0 if it begins or ends within one. */
export function wholeMonthsIn({ start, end }) {
  if (monthOf(start).start !== start || monthOf(end).end !== end) return 0;
  const [first, last] = [start, end].map((day) => new Date(day * DAY_MS));
  return 12 * (last.getUTCFullYear() - first.getUTCFullYear()) + last.getUTCMonth() - first.getUTCMonth() + 1;
}

/** The fewest ranges that hold just these days, which must be in order. */
export function runsOf(days) {
  const runs = [];
  for (const day of days) {
    if (runs.at(-1)?.end === day - 1) runs.at(-1).end = day;
    else runs.push({ start: day, end: day });
  }
  return runs;
}

/** The days that two ranges share, or null. */
export function overlapOf(one, other) {
  const shared = { start: Math.max(one.start, other.start), end: Math.min(one.end, other.end) };
  return shared.start <= shared.end ? shared : null;
}
