// The tables of where revenue came from.

import { detailShortfalls, shortfallSentences } from "../data/calendar.js";
import { comparisonFor } from "../data/comparison.js";
import { groupBy } from "../data/lists.js";
import {
  countMeasure,
  ECPM,
  IMPRESSIONS,
  MATCH_RATE,
  magnitude,
  REVENUE,
  ratio,
  ratioMeasure,
  SHOW_RATE,
} from "../data/measures.js";
import { sumOver, UNATTRIBUTED } from "../data/series.js";
import { appName, DATA, describeApp } from "../data/studio.js";
import { shareOfApps } from "../data/view.js";
import { measureColumn, moneyChangeColumn, relativeChangeColumn, unmixed } from "../parts/columns.js";
import { contentsOf } from "../parts/csv.js";
import { element, figure } from "../parts/elements.js";
import { countryName, joined, moneyText, sentenceCase } from "../parts/format.js";
import { memberRows, mixedRow, otherRowNotes } from "../parts/rows.js";
import { showTable } from "../parts/table.js";

// AdMob rounds each row. A smaller gap than this isn't worth a remark.
const DETAIL_TOLERANCE = 0.001;

/** Of an ad unit, on the days when its requests add up. See sources.py. */
const AD_UNIT_MATCH_RATE = ratioMeasure("Match rate", "finePercent", "matched_of_requests", "requests");

function shareColumn(title, wholeOf, formats) {
  const value = (row, total) => ratio(row.sums.revenue, wholeOf(row, total));
  const cell = (row, total) => {
    const fraction = value(row, total);
    const bar = element("span", { class: "bar" }, element("span", { style: `width: ${Math.max(fraction, 0) * 100}%` }));
    return element("span", { class: "share" }, row !== total && bar, figure(fraction, formats.percent));
  };
  return { title, value, cell, isMinor: true };
}

const revenueChangeColumn = (formats) =>
  moneyChangeColumn("Change", (row) => row.now.revenue - row.before.revenue, formats);

export function revenueColumns({ formats, comparison }) {
  const columns = [
    measureColumn(REVENUE, formats),
    shareColumn("Share", (_row, total) => total.sums.revenue, formats),
    revenueChangeColumn(formats),
    // Sorted by this, a country that lost its 28 cents would come first.
    { ...relativeChangeColumn("Change %", REVENUE), isSortable: false },
    measureColumn(IMPRESSIONS, formats),
    relativeChangeColumn("Impr. change", IMPRESSIONS),
    measureColumn(ECPM, formats),
    relativeChangeColumn("eCPM change", ECPM),
  ];
  return columns.filter((column) => comparison.before || !column.isChange);
}

const memberColumns = (measures, { formats }) => measures.map((measure) => unmixed(measureColumn(measure, formats)));

function adUnitColumns(view, rows) {
  const rates = rows.some(({ sums }) => sums.requests) ? [AD_UNIT_MATCH_RATE, SHOW_RATE] : [SHOW_RATE];
  return [...revenueColumns(view), ...memberColumns(rates, view)];
}

function waterfallColumns(view, rows) {
  const { formats, comparison } = view;
  const lines = rows.filter((row) => row.group);
  const groups = new Map([...groupBy(lines, (row) => row.group)].map(([id, own]) => [id, mixedRow(id, own).sums]));
  const shareOfGroup = unmixed(shareColumn("Share of group", (row) => groups.get(row.group)?.revenue, formats));
  // With some lines in Other, no group's revenue is known.
  const isFolded = rows.some((row) => row.isMixed);
  return [
    measureColumn(REVENUE, formats),
    ...(isFolded ? [] : [shareOfGroup]),
    ...(comparison.before ? [revenueChangeColumn(formats)] : []),
    ...memberColumns([countMeasure("Requests", "requests"), MATCH_RATE, SHOW_RATE], view),
    measureColumn(ECPM, formats),
    ...memberColumns([ratioMeasure("Per 1,000 requests", "price", "revenue", "requests", 1e-3)], view),
  ];
}

/** By the id of its panel. `describe` names a row from one of its series, and `columns` defaults to revenueColumns. */
const BREAKDOWNS = {
  "ad-units": {
    levels: DATA.ad_units,
    noun: "Ad unit",
    nouns: "ad units",
    describe: ({ labels }) => ({
      title: labels.title ?? "Unknown ad unit",
      detail: joined(appName(labels.owner), sentenceCase(labels.format)),
      id: labels.code,
    }),
    columns: adUnitColumns,
    notes: [
      "An ad unit has no match rate on days when its requests went to several lines, since each line counts them.",
    ],
  },
  "ad-sources": {
    levels: DATA.ad_sources,
    noun: "Ad source",
    nouns: "ad sources",
    describe: ({ labels }) => ({ title: labels.title ?? "Unknown ad source" }),
    columns: (view) => [...revenueColumns(view), ...memberColumns([MATCH_RATE], view)],
    notes: ["One request can be offered to several ad sources, so their match rates have no total."],
  },
  countries: {
    levels: DATA.countries,
    noun: "Country",
    nouns: "countries",
    describe: ({ member }) => ({ title: countryName(member) }),
  },
  waterfall: {
    levels: DATA.waterfall,
    noun: "Line",
    nouns: "lines",
    describe: ({ labels: { title, code, ad_source, group_id, group_name, account } }, { calendar }) => ({
      title: title ?? "Unknown line",
      detail: joined(ad_source !== title && ad_source, group_name, calendar.accounts.length > 1 && account),
      id: code,
      group: joined(account, group_id),
    }),
    columns: waterfallColumns,
  },
};

/** The view as the detail sees it, which may have fewer days than the totals. */
function detailView(view) {
  const own = view.comparison.reason ? null : comparisonFor(view.period, view, "detail");
  const clauses = detailShortfalls(view.period, view.calendar.accounts);
  return {
    ...view,
    comparison: own ?? view.comparison,
    lacksDays: clauses.length > 0,
    warnings: shortfallSentences(own?.reason, clauses),
  };
}

/** The narrowest level that the file holds for the view. See series.py. */
function seriesOf({ by_app, by_account, overall }, view) {
  if (view.app !== null || !overall) return view.select(by_app);
  if (view.account !== null && by_account) return view.select(by_account);
  return overall.filter(view.isInCurrency);
}

/** Only where both have every day is a gap between detail and totals AdMob's doing. */
function gapNotes(series, { period, calendar, apps, currency, lacksDays }) {
  const finished = { start: period.start, end: Math.min(period.end, calendar.lastFinished) };
  const total = sumOver(apps, finished).revenue;
  const gap = sumOver(series, finished).revenue - total;
  if (lacksDays || magnitude(gap) <= Math.abs(Number(total)) * DETAIL_TOLERANCE) return [];
  const amount = moneyText(magnitude(gap), currency);
  return [`AdMob's detailed report has ${amount} ${gap > 0n ? "more" : "less"} than its daily totals.`];
}

/** Unattributed revenue belongs to no app, so an app's detail may lack some of what the app earned. */
function unattributedNotes({ by_app }, { app, owner, period, currency }) {
  if (app === null) return [];
  const isRemainder = (series) =>
    series.member === UNATTRIBUTED && series.app === owner && series.currency === currency;
  const { revenue } = sumOver(by_app.filter(isRemainder), period);
  return revenue ? [`The account also has ${moneyText(revenue, currency)} unattributed, which may be this app's.`] : [];
}

const sharedParts = (view) => ({
  total: { detail: shareOfApps(view)?.short },
  contents: { ...contentsOf(view), comparison: view.comparison },
});

function showBreakdown(id, view) {
  const { levels, noun, nouns, describe, columns = revenueColumns, notes = [] } = BREAKDOWNS[id];
  const series = seriesOf(levels, view);
  const rows = memberRows(series, view, (own) => describe(own, view));
  showTable(id, {
    ...sharedParts(view),
    noun,
    rows,
    columns: columns(view, rows),
    notes: [...notes, ...otherRowNotes(series, nouns), ...gapNotes(series, view), ...unattributedNotes(levels, view)],
    warnings: view.warnings,
  });
}

export function showBreakdowns(view) {
  showTable("apps", {
    ...sharedParts(view),
    noun: "App",
    columns: [...revenueColumns(view), measureColumn(MATCH_RATE, view.formats)],
    rows: memberRows(view.apps, view, ({ app }) => describeApp(app)),
  });
  const detail = detailView(view);
  for (const id of Object.keys(BREAKDOWNS)) showBreakdown(id, detail);
}
