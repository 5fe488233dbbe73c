// The periods on offer. Every view has the same ones, so that picking an app never takes the chosen month away.
//
// A period is a range with an `id` and a `title`. If it is made of whole calendar months, `months` says how many.

import { dayText, MONTH } from "../parts/format.js";
import { calendarRange, dayOf, isoDate, wholeMonthsIn } from "./days.js";

const PRESET_DAYS = [7, 30, 90];
export const DEFAULT_PERIOD = "last-30";
export const CUSTOM = "custom";

export function monthPeriod(day) {
  return { ...calendarRange(day, 1), months: 1, id: isoDate(day).slice(0, 7), title: dayText(day, MONTH) };
}

function quarterPeriod(day) {
  const [year, month] = isoDate(day).split("-");
  const quarter = `Q${Math.ceil(month / 3)}`;
  return { ...calendarRange(day, 3), months: 3, id: `${year}-${quarter}`, title: `${quarter} ${year}` };
}

function yearPeriod(day) {
  const year = isoDate(day).slice(0, 4);
  return { ...calendarRange(day, 12), months: 12, id: year, title: year };
}

const CALENDAR_PERIODS = { Months: monthPeriod, Quarters: quarterPeriod, Years: yearPeriod };

/** The period that an id such as 2026-11, 2026-Q4 or 2026 names, or else undefined. */
export function namedPeriod(id) {
  const [, year, quarter, month] = /^(2\d{3})(?:-Q([1-4])|-(0[1-9]|1[0-2]))?$/.exec(id) ?? [];
  if (!year) return undefined;
  if (month) return monthPeriod(dayOf(`${year}-${month}-01`));
  if (quarter) return quarterPeriod(dayOf(`${year}-${String(quarter * 3).padStart(2, "0")}-01`));
  return yearPeriod(dayOf(`${year}-01-01`));
}

/** From two dates as YYYY-MM-DD. An end that isn't a date is NaN. */
export function customPeriod(from, to) {
  const range = { start: dayOf(from), end: dayOf(to) };
  return { ...range, months: wholeMonthsIn(range), id: CUSTOM };
}

/** The months, quarters and years of `pageDays`, newest first, by heading. One that a link names is always offered. */
export function calendarPeriods(pageDays, linkedId) {
  const linked = namedPeriod(linkedId);
  const groups = Object.entries(CALENDAR_PERIODS).map(([heading, periodOf]) => {
    const periods = [];
    for (let day = pageDays.end; day >= pageDays.start; day = periodOf(day).start - 1) periods.push(periodOf(day));
    const isLacking = linked?.months === periods[0].months && !periods.some(({ id }) => id === linked.id);
    return [heading, isLacking ? [linked, ...periods] : periods];
  });
  return Object.fromEntries(groups);
}

export function recentPeriods(pageDays, lastDay) {
  const presets = PRESET_DAYS.map((days) => ({
    id: `last-${days}`,
    title: `Last ${days} days`,
    start: lastDay - days + 1,
    end: lastDay,
  }));
  return [...presets, { id: "all", title: "All history", ...pageDays }];
}
