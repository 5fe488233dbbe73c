// The monthly close: each month's revenue, and whether it is final.

import { monthOf } from "../data/days.js";
import { groupBy } from "../data/lists.js";
import { ECPM, IMPRESSIONS, moneyMeasure, REVENUE } from "../data/measures.js";
import { isFinal, jointStanding, standingOf, unloadedMonth } from "../data/months.js";
import { monthPeriod } from "../data/period.js";
import { addUp, sumOver } from "../data/series.js";
import { ADMOB_CALENDAR, DATA, OVERDUE_DAY } from "../data/studio.js";
import { noAppRemarks, remaindersIn, shareOfApps } from "../data/view.js";
import { measureColumn, wordsColumn } from "../parts/columns.js";
import { contentsOf } from "../parts/csv.js";
import { badge, element } from "../parts/elements.js";
import { NO_APP_ROW, UNATTRIBUTED_ROW } from "../parts/rows.js";
import { showTable } from "../parts/table.js";

const MONTHS = groupBy(DATA.months, (month) => month.first_day);
const DUE_DAY = Math.max(ADMOB_CALENDAR.lastFinished, OVERDUE_DAY);

/** `rows` are those of the month, one for each app. */
function accountSums(publisher_id, first_day, rows, view) {
  const own = rows.filter((row) => row.publisher_id === publisher_id);
  const sums = addUp(own.map(({ revenue, impressions }) => ({ revenue, impressions })));
  if (view.app !== null) return sums;
  const remainderOf = (allSeries) =>
    sumOver(remaindersIn(allSeries, { ...view, owner: publisher_id }), monthOf(first_day)).revenue;
  return addUp([sums, { no_app: remainderOf(DATA.apps), unattributed: remainderOf(DATA.ad_sources.by_app) }]);
}

/** With several accounts, it has a part for each, even for one that earned nothing: that may be for lack of a sync. */
function monthRow(first_day, rows, view) {
  const { id, title } = monthPeriod(first_day);
  const parts = view.calendar.accounts.map(({ publisher_id, totals }) => {
    const month = MONTHS.get(first_day)?.find((own) => own.publisher_id === publisher_id) ?? unloadedMonth(first_day);
    const standing = standingOf(month, { lastDay: totals.last, dueDay: DUE_DAY });
    return { title, detail: publisher_id, sums: accountSums(publisher_id, first_day, rows, view), ...standing };
  });
  const whole = { ...parts[0], detail: null, order: id, isPinned: !parts.every(isFinal) };
  if (parts.length === 1) return whole;
  return { ...whole, parts, sums: addUp(parts.map(({ sums }) => sums)), ...jointStanding(parts) };
}

export function showClose(view) {
  const months = groupBy(view.select(DATA.close), (row) => row.first_day);
  const period = { start: Math.min(...months.keys()), end: monthOf(Math.max(...months.keys())).end };
  const rows = [];
  for (let day = period.start; day <= period.end; day = monthOf(day).end + 1) {
    rows.push(monthRow(day, months.get(day) ?? [], view));
  }
  const gaps = Object.entries({ no_app: NO_APP_ROW, unattributed: UNATTRIBUTED_ROW }).filter(([name]) =>
    rows.some(({ sums }) => sums[name]),
  );
  const measures = [REVENUE, ...gaps.map(([name, { title }]) => moneyMeasure(title, name)), IMPRESSIONS, ECPM];
  const statusCell = ({ status, reason }) =>
    element("span", { class: "status" }, badge(status.word, status.tone), " ", reason);
  showTable("close", {
    noun: "Month",
    columns: [
      { ...wordsColumn("Status", ({ status }) => status.word, statusCell), isWide: true },
      { title: "Reason", isWords: true, value: ({ reason }) => reason },
      ...measures.map((measure) => measureColumn(measure, view.formats)),
    ],
    rows,
    order: "-month",
    printsAll: true,
    total: { detail: shareOfApps(view)?.short },
    contents: { ...contentsOf(view), period },
    notes: [
      "Every month, whatever the period. Estimated earnings, before Google's month-end deductions.",
      ...gaps.map(([, { note }]) => `${note} It is part of Revenue.`),
      ...noAppRemarks(view, rows.length > 0 && period),
    ],
  });
}
