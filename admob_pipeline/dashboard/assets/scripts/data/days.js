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

export function monthOf(day) {
  const date = new Date(day * DAY_MS);
  const firstOf = (month) => Date.UTC(date.getUTCFullYear(), month, 1) / DAY_MS;
  return { start: firstOf(date.getUTCMonth()), end: firstOf(date.getUTCMonth() + 1) - 1 };
}

/** The days that two ranges share, or null. */
export function overlapOf(one, other) {
  const shared = { start: Math.max(one.start, other.start), end: Math.min(one.end, other.end) };
  return shared.start <= shared.end ? shared : null;
}
