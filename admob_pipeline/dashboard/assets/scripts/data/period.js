// The periods on offer. Every view has the same ones, so that picking an app never takes the chosen month away.

import { dayText, MONTH } from "../parts/format.js";
import { dayOf, isoDate, monthOf } from "./days.js";
import { ADMOB_CALENDAR, PAGE_DAYS } from "./studio.js";

const PRESET_DAYS = [7, 30, 90];
export const DEFAULT_PERIOD = "last-30";

export function monthPeriod(day) {
  const month = monthOf(day);
  return { ...month, id: isoDate(month.start).slice(0, 7), title: dayText(month.start, MONTH) };
}

/** For an account that fell behind, it is the day that the others have reached. */
export function lastDueDay(calendar) {
  return calendar.end < ADMOB_CALENDAR.lastFinished ? ADMOB_CALENDAR.lastFinished : calendar.lastFinished;
}

/** In groups, by their headings. A month that a link names is offered even if the page has nothing for it. */
export function periodsOf(calendar, chosenId) {
  const end = Math.max(lastDueDay(calendar), calendar.start);
  const recent = PRESET_DAYS.map((days) => ({
    id: `last-${days}`,
    title: `Last ${days} days`,
    start: end - days + 1,
    end,
  }));
  const months = [];
  for (let day = PAGE_DAYS.end; day >= PAGE_DAYS.start; day = monthOf(day).start - 1) months.push(monthPeriod(day));
  const chosenMonth = dayOf(`${chosenId}-01`);
  if (chosenMonth >= 0 && !months.some(({ id }) => id === chosenId)) months.unshift(monthPeriod(chosenMonth));
  return { Recent: [...recent, { id: "all", title: "All history", ...PAGE_DAYS }], Months: months };
}
