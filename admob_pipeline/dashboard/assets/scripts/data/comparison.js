// What a period is compared with. Both sides always have the same number of days, all of them finished.

import { plural } from "../parts/format.js";
import { isFinished, shortfalls } from "./calendar.js";
import { dayOf, daysOf, lengthOf, monthOf, overlapOf } from "./days.js";

const LONGEST_MONTH = 31;
const WEEKS_IN_A_YEAR = 52;

function weeksEarlier(now, weeks) {
  const weekdays = lengthOf(now) > 1 ? "weekdays" : "weekday";
  return { start: now.start - 7 * weeks, description: `the same ${weekdays} ${plural(weeks, "week")} earlier` };
}

function monthEarlier(now) {
  if (lengthOf(now) > LONGEST_MONTH) return { reason: "the period is longer than a month" };
  const month = monthOf(now.start);
  const previous = monthOf(month.start - 1);
  const start = Math.min(previous.start + (now.start - month.start), previous.end);
  // December has a day more than November, which is left out.
  return { start, length: Math.min(lengthOf(now), now.start - start), description: "a month earlier" };
}

/** Each `locate` gives the `start` of the other period, and may shorten both to a `length`, or refuse with a `reason`. */
export const BASELINES = [
  { id: "weekdays", title: "Same weekdays before", locate: (now) => weeksEarlier(now, Math.ceil(lengthOf(now) / 7)) },
  { id: "previous", title: "The days just before", locate: (now) => ({ start: now.start - lengthOf(now) }) },
  { id: "month", title: "A month before", locate: monthEarlier },
  { id: "year", title: "A year before", locate: (now) => weeksEarlier(now, WEEKS_IN_A_YEAR) },
];

/** `text` is the id of one of BASELINES, or the day on which the other period begins. `span` is the days on the chart. */
export function baselineOf(text, span) {
  const start = dayOf(text);
  if (Number.isNaN(start)) return BASELINES.find(({ id }) => id === text) ?? BASELINES[0];
  // The fifth day on the chart, when it is selected, is compared with the fifth of the other period.
  return { id: text, title: "Chosen days", start, locate: (now) => ({ start: start + (now.start - span.start) }) };
}

/** The period's finished days as `now` and the others as `before`, or else the `reason` why comparing would mislead. */
export function comparisonFor(period, { calendar, baseline }, kind = "totals") {
  const finished = { start: period.start, end: Math.min(period.end, calendar.lastFinished) };
  if (!lengthOf(finished)) return { reason: "the period has no finished day" };
  const { start, length = lengthOf(finished), description, reason } = baseline.locate(finished);
  if (reason) return { reason };
  const now = { start: finished.start, end: finished.start + length - 1 };
  const before = { start, end: start + length - 1 };
  if (overlapOf(now, before)) return { reason: "the two periods overlap" };

  const days = [...daysOf(now).reverse(), ...daysOf(before).reverse()];
  const histories = calendar.accounts.map((account) => account[kind]);
  // An account that is in neither period, such as one that was sold, tilts neither.
  const present = histories.filter(({ loaded }) => days.some((day) => loaded.has(day)));
  const [shortfall] = shortfalls(present.length ? present : histories, (history) => [
    days.find((day) => !isFinished(history, day)),
  ]);
  return shortfall ? { reason: shortfall } : { now, before, description };
}
