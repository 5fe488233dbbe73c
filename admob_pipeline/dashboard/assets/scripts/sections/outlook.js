// Where revenue is heading, as of the last finished day and whatever period is picked.

import { shortfallSentences, totalsShortfalls } from "../data/calendar.js";
import { isoDate } from "../data/days.js";
import { decimal } from "../data/measures.js";
import { APPS, DATA, describeApp } from "../data/studio.js";
import { isAboutView } from "../data/view.js";
import { figureColumn, wordsColumn } from "../parts/columns.js";
import { contentsOf } from "../parts/csv.js";
import { byId } from "../parts/elements.js";
import { dayText, MONTH, rangeText } from "../parts/format.js";
import { showTable } from "../parts/table.js";

function monthNotes(month) {
  const notes = [`${month.text}.`];
  if (month.forecast === null) {
    notes.push("A forecast needs two weeks of history.");
  } else if (month.low !== month.high) {
    notes.push("The month should end between Low and High four times out of five.");
  }
  return notes;
}

function showMonth(view) {
  const month = DATA.months.findLast((own) => view.isInCurrency(own) && isAboutView(own, view));
  const amountColumn = (title, name) =>
    figureColumn(title, (row) => (row[name] === null ? null : decimal(row[name])), view.formats.money);
  byId("month-title").textContent = month ? `${dayText(month.start, MONTH)} so far` : "The month so far";
  showTable("month", {
    noun: "Days",
    columns: [
      amountColumn("Revenue", "actual"),
      amountColumn("Same days a month before", "previous"),
      amountColumn("Forecast", "forecast"),
      amountColumn("Low", "low"),
      amountColumn("High", "high"),
    ],
    rows: month ? [{ ...month, title: rangeText(month) }] : [],
    isFixed: true,
    total: null,
    empty: "This file has none for this selection. A forecast is made for all apps, each account and the busiest apps.",
    contents: { ...contentsOf(view), period: month },
    warnings: month ? shortfallSentences(null, totalsShortfalls(month, view.calendar.accounts)) : [],
    notes: month ? monthNotes(month) : [],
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
