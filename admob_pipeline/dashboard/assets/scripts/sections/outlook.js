// Where revenue is heading, as of the last finished day and whatever period is picked.

import { shortfallSentences, totalsShortfalls } from "../data/calendar.js";
import { isoDate } from "../data/days.js";
import { decimal } from "../data/measures.js";
import { APPS, DATA, describeApp } from "../data/studio.js";
import { isAboutView, noAppRemarks } from "../data/view.js";
import { figureColumn, wordsColumn } from "../parts/columns.js";
import { contentsOf } from "../parts/csv.js";
import { byId } from "../parts/elements.js";
import { dayText, MONTH, rangeText } from "../parts/format.js";
import { showTable } from "../parts/table.js";

function monthTitle(month) {
  if (!month) return "The month so far";
  return `${dayText(month.start, MONTH)}${month.is_finished ? ", finished" : " so far"}`;
}

/** A column for each amount that the month has. */
function monthColumns(month, { formats }) {
  const titles = {
    actual: "Revenue",
    previous: month?.is_finished ? "The month before" : "Same days a month before",
    forecast: "Forecast",
    low: "Low",
    high: "High",
  };
  return Object.entries(titles)
    .filter(([name]) => month?.[name] !== null)
    .map(([name, title]) => figureColumn(title, (row) => decimal(row[name]), formats.money));
}

function showMonth(view) {
  const month = DATA.months_so_far.findLast((own) => view.isInCurrency(own) && isAboutView(own, view));
  byId("month-title").textContent = monthTitle(month);
  showTable("month", {
    noun: "Days",
    columns: monthColumns(month, view),
    rows: month ? [{ ...month, title: rangeText(month) }] : [],
    isFixed: true,
    total: null,
    empty: "This file has none for this selection. A forecast is made for all apps, each account and the busiest apps.",
    contents: { ...contentsOf(view), period: month },
    warnings: month ? shortfallSentences(null, totalsShortfalls(month, view.calendar.accounts)) : [],
    notes: month ? [month.text, month.forecast_text, ...noAppRemarks(view, month)].filter(Boolean) : [],
  });
}

function showDeclines(view) {
  const { formats } = view;
  // An account's decline stands for those of its apps, so it is shown for them too.
  const declines = DATA.declines.filter(
    (own) => view.isInCurrency(own) && (view.isInScope(own) || own.app === view.owner),
  );
  const describe = ({ app }) => (APPS.has(app) ? describeApp(app) : { title: app, detail: "all its apps", id: app });
  showTable("declines", {
    noun: "App or account",
    columns: [
      figureColumn("Lost each day", (row) => decimal(row.daily_cost), formats.money),
      figureColumn("Down by", (row) => row.share, formats.percent),
      wordsColumn("Began", (row) => isoDate(row.began)),
      wordsColumn("What fell", (row) => row.measure),
    ],
    rows: declines.map((decline) => ({ ...decline, ...describe(decline) })),
    total: null,
    printsAll: true,
    empty: "No slide over several weeks was found.",
    contents: { ...contentsOf(view), period: undefined },
  });
}

export function showOutlook(view) {
  showMonth(view);
  showDeclines(view);
}
