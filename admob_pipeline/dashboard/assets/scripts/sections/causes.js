// Why a day moved: the causes that `admob explain` found when the page was made, and how they add up.

import { selectDay } from "../data/address.js";
import { isWithin } from "../data/days.js";
import { distinct, groupBy } from "../data/lists.js";
import { decimal, revenueChange } from "../data/measures.js";
import { addUp, sumOver } from "../data/series.js";
import { appName, DATA } from "../data/studio.js";
import { isAboutView, notesInView } from "../data/view.js";
import { moneyChangeColumn, unmixed } from "../parts/columns.js";
import { contentsOf } from "../parts/csv.js";
import { byId, classes, element } from "../parts/elements.js";
import { dayText, joined, listed, moneyText, plural, SHORT_DATE, SHORT_WEEKDAY, WEEKDAY } from "../parts/format.js";
import { rowSums } from "../parts/rows.js";
import { showTable } from "../parts/table.js";
import { rowsByTable } from "./breakdowns.js";

const ANOMALIES_NAMED = 5;

export function anomalyLines(anomalies, { formats: { money } }) {
  const lines = anomalies
    .slice(0, ANOMALIES_NAMED)
    .map(
      ({ app, observed, expected }) => `${appName(app)} earned ${money(observed)}, against a usual ${money(expected)}`,
    );
  const more = anomalies.length - lines.length;
  return more ? [...lines, `and ${plural(more, "more app")}`] : lines;
}

function subjectOf(total, { app, calendar }) {
  if (app !== null) return appName(app);
  const hasAll = calendar.accounts.every(({ publisher_id }) => total.accounts.includes(publisher_id));
  return hasAll ? "These apps" : `All the apps of ${listed(total.accounts)}`;
}

function standingOutSentences(total, causes) {
  if (!causes.length) return ["Nothing stands out."];
  return causes[0].stands_out ? [] : [`No part stands out. Overall, ${total.how}. The table has the largest changes.`];
}

/** For a selected day that the file has no causes of: the row of each table that moved furthest with the total. */
function largestChangesText(view) {
  const { apps, comparison, formats } = view;
  const opening = "This file has no causes for this day.";
  if (!comparison.before) return opening;
  const changeOf = (row) => revenueChange(row, comparison);
  const signed = (row) => formats.signedMoney(decimal(changeOf(row)));
  const whole = rowSums((range) => sumOver(apps, range), view);
  const direction = changeOf(whole) < 0n ? -1n : 1n;
  const largest = Object.entries(rowsByTable(view)).flatMap(([nouns, rows]) => {
    const movers = rows.filter((row) => !row.isMixed && changeOf(row) * direction > 0n);
    const [first] = movers.sort((a, b) => Number((changeOf(b) - changeOf(a)) * direction));
    return first ? [`${joined(first.title, first.detail)} (${signed(first)}) among ${nouns}`] : [];
  });
  const change = `Against ${dayText(comparison.before.start, WEEKDAY)}, revenue changed by ${signed(whole)}.`;
  return [opening, change, ...(largest.length ? [`The largest changes were ${listed(largest)}.`] : [])].join(" ");
}

function leadText({ explanation, total, causes }, view) {
  if (!explanation) return largestChangesText(view);
  const notes = notesInView(explanation.notes, view);
  if (!total) return notes.join(" ") || "There is nothing to compare this day with.";
  const actual = moneyText(total.actual, view.currency);
  const norm = moneyText(total.norm, view.currency);
  const weeks = listed(total.compared_with.map((earlier) => dayText(earlier, SHORT_DATE)));
  return [
    `${subjectOf(total, view)} earned ${actual}, against a usual ${norm} (the median of ${weeks}).`,
    ...standingOutSentences(total, causes),
    ...notes,
  ].join(" ");
}

/** Each row's bar starts where the one above it ended, so the last ends where the total's does. */
function bridgeColumn(rows) {
  const steps = new Map();
  let reached = 0;
  for (const row of rows) {
    const from = reached;
    reached += Number(row.sums.change);
    steps.set(row, { from, to: reached });
  }
  const edges = [0, ...[...steps.values()].map(({ to }) => to)];
  const low = Math.min(...edges);
  const width = Math.max(...edges) - low || 1;
  const percent = (micros) => `${(100 * micros) / width}%`;
  const cell = (row) => {
    const { from, to } = steps.get(row) ?? { from: 0, to: reached };
    const style = `left: ${percent(Math.min(from, to) - low)}; width: ${percent(Math.abs(to - from))}`;
    return element(
      "span",
      { class: "bridge" },
      element("span", { class: "zero", style: `left: ${percent(-low)}` }),
      element("span", { class: `step ${to < from ? "down" : "up"}`, style }),
    );
  };
  return { title: "How they add up", isWords: true, isMinor: true, cell };
}

function causeRows(causes, total) {
  if (!causes.length) return [];
  return [
    ...causes.map(({ label, change, volume, price }) => ({ title: label, sums: addUp([{ change, volume, price }]) })),
    { title: "The rest", isMixed: true, sums: addUp([{ change: total.rest }]) },
  ];
}

function causeColumns(rows, { formats }) {
  const part = (title, name) => moneyChangeColumn(title, (row) => row.sums[name], formats);
  return [
    part("Change", "change"),
    bridgeColumn(rows),
    unmixed(part("From impressions", "volume")),
    unmixed(part("From eCPM", "price")),
  ];
}

function dayButton(day, { isShown, isUnusual }) {
  const attributes = { type: "button", class: classes({ unusual: isUnusual }), "aria-current": isShown };
  const button = element("button", attributes, dayText(day, SHORT_WEEKDAY));
  button.addEventListener("click", () => {
    selectDay(day);
    byId("why-days").querySelector('[aria-current="true"]').focus();
  });
  return button;
}

/** For the selected day; without one, for the period's latest unusual day, or else its latest. */
export function showCauses(view) {
  const { span, currency, calendar } = view;
  const unusual = groupBy(view.anomalies, (anomaly) => anomaly.on_day);
  const explanations = DATA.explanations.filter((own) => isAboutView(own, view));
  const offered = explanations.filter(
    ({ on_day, is_latest }) => isWithin(on_day, span) && (is_latest || unusual.has(on_day)),
  );
  const days = distinct(offered.map(({ on_day }) => on_day)).sort((a, b) => a - b);
  const day =
    view.day ?? days.findLast((own) => unusual.has(own)) ?? days.findLast((own) => own <= calendar.lastFinished);
  byId("why").hidden = day === undefined;
  if (day === undefined) return;

  const explanation = explanations.findLast(({ on_day }) => on_day === day);
  const total = explanation?.totals.find(view.isInCurrency);
  const causes = total ? explanation.causes.filter(view.isInCurrency) : [];
  const rows = causeRows(causes, total);
  const buttons = days.map((own) => dayButton(own, { isShown: own === day, isUnusual: unusual.has(own) }));
  byId("why-title").textContent = `Why revenue moved on ${dayText(day, WEEKDAY)}`;
  byId("why-days").replaceChildren(...buttons);
  byId("why-lead").textContent = leadText({ explanation, total, causes }, view);
  showTable("why", {
    noun: "Cause",
    rows,
    columns: causeColumns(rows, view),
    isFixed: true,
    empty: null,
    total: { title: "Change from usual" },
    contents: { ...contentsOf(view), period: { start: day, end: day }, currency },
    // For an app, the sentence above the table has said this already.
    notes: view.app !== null && total ? [] : anomalyLines(unusual.get(day) ?? [], view),
  });
}
