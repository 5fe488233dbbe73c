// What a period is compared with, by the rules of `compared_with` in common/periods.py. Only finished days count.

import { plural } from "../parts/format.js";
import { isFinished, shortfalls } from "./calendar.js";
import { daysOf, lengthOf, monthOf, monthsEarlier, wholeMonthsIn } from "./days.js";
import { CUSTOM, customPeriod, namedPeriod } from "./period.js";

const daysEarlier = ({ start, end }, days) => ({ start: start - days, end: end - days });

function sameWeekdaysBefore(now) {
  const weeks = Math.ceil(lengthOf(now) / 7);
  const weekdays = lengthOf(now) > 1 ? "weekdays" : "weekday";
  return { ...daysEarlier(now, 7 * weeks), description: `the same ${weekdays} ${plural(weeks, "week")} earlier` };
}

/** Whole months give whole months, so November gives all of October. A month that is still running gives as many days. */
function sameDatesBefore(now, period, months) {
  const end = monthsEarlier(now.end, months);
  const isWhole = period.months && wholeMonthsIn(now) === period.months;
  return { start: monthsEarlier(now.start, months), end: isWhole ? monthOf(end).end : end };
}

function periodBefore(now, period) {
  return period.months ? sameDatesBefore(now, period, period.months) : daysEarlier(now, lengthOf(now));
}

/** `locate(now, period)` gives the range to compare with `now`, the finished days of the period, or else a `reason`. */
export const BASELINES = [
  { id: "weekdays", title: "Same weekdays before", locate: sameWeekdaysBefore },
  { id: "previous", title: "The period before", locate: periodBefore },
  { id: "month", title: "A month before", locate: (now, period) => sameDatesBefore(now, period, 1) },
  { id: "year", title: "A year before", locate: (now, period) => sameDatesBefore(now, period, 12) },
];

/** A selected day has its `place` on the chart: the fifth day there is compared with the fifth of the chosen ones. */
function chosenDays({ start, end }, { place }) {
  if (Number.isNaN(start)) return { reason: "pick the first day to compare with" };
  if (Number.isNaN(end)) return { reason: "pick the last day to compare with" };
  if (start > end) return { reason: "the first day to compare with is after the last" };
  if (place === undefined) return { start, end };
  if (place < 0 || start + place > end) return { reason: "the other period has no day in this one's place" };
  return { start: start + place, end: start + place };
}

/** `text` is the id of one of BASELINES or of a period, or two dates as FIRST..LAST. Anything else gives undefined. */
export function namedBaseline(text) {
  const chosen = text?.includes("..") ? customPeriod(...text.split("..")) : namedPeriod(text);
  if (!chosen) return BASELINES.find(({ id }) => id === text);
  const title = chosen.id === CUSTOM ? "Chosen days" : chosen.title;
  return { id: chosen.id, title, chosen, locate: (_now, period) => chosenDays(chosen, period) };
}

export const defaultBaseline = (period) => namedBaseline(period.months ? "previous" : "weekdays");

/**
 * The period's finished days as `now` and the other period's as `before`, or else the `reason` why comparing would
 * mislead. `kind` names the history that must have them: the accounts' `totals`, or their `detail`.
 */
export function comparisonFor(period, baseline, calendar, kind = "totals") {
  const now = { start: Math.max(period.start, calendar.start), end: Math.min(period.end, calendar.lastFinished) };
  if (!lengthOf(now)) return { reason: "the period has no finished day" };
  const { start, end, description, reason } = baseline.locate(now, period);
  if (reason) return { reason };
  const before = { start, end: Math.min(end, calendar.lastFinished) };
  if (!lengthOf(before)) return { reason: "the other period has no finished day" };

  const days = [...daysOf(now).reverse(), ...daysOf(before).reverse()];
  const histories = calendar.accounts.map((account) => account[kind]);
  // An account that is in neither period, such as one that was sold, tilts neither.
  const present = histories.filter(({ loaded }) => days.some((day) => loaded.has(day)));
  const [shortfall] = shortfalls(present.length ? present : histories, (history) => [
    days.find((day) => !isFinished(history, day)),
  ]);
  return shortfall
    ? { reason: shortfall }
    : { now, before, description, isByTheDay: lengthOf(now) !== lengthOf(before) };
}
