// The tables of where revenue came from.

import { detailShortfalls, shortfallSentences } from "../data/calendar.js";
import { gapOf, unattributedOfApp } from "../data/gaps.js";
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
  revenueChange,
  SHOW_RATE,
} from "../data/measures.js";
import { isRemainder, sumOver } from "../data/series.js";
import { appName, DATA, describeApp } from "../data/studio.js";
import { noAppRemarks, remaindersIn, shareOfApps } from "../data/view.js";
import { measureColumn, moneyChangeColumn, relativeChangeColumn, unmixed } from "../parts/columns.js";
import { contentsOf } from "../parts/csv.js";
import { element, figure } from "../parts/elements.js";
import { countryName, joined, sentenceCase } from "../parts/format.js";
import {
  DIFFERENCE_ROW,
  memberRows,
  mixedRow,
  NO_APP_ROW,
  otherRowNotes,
  rowSums,
  UNATTRIBUTED_ROW,
} from "../parts/rows.js";
import { showTable } from "../parts/table.js";

// AdMob rounds each row to a micro. A gap under half a cent counts in the total, but would show as a row of zeros.
const SMALLEST_GAP_MICROS = 5000n;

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

const revenueChangeColumn = ({ formats, comparison }) =>
  moneyChangeColumn("Change", (row) => revenueChange(row, comparison), formats);

function revenueColumns(view) {
  const { formats, comparison } = view;
  const columns = [
    measureColumn(REVENUE, formats),
    shareColumn("Share", (_row, total) => total.sums.revenue, formats),
    revenueChangeColumn(view),
    // Sorted by this, a country that lost its 28 cents would come first.
    { ...relativeChangeColumn("Change %", REVENUE, comparison), isSortable: false },
    measureColumn(IMPRESSIONS, formats),
    relativeChangeColumn("Impr. change", IMPRESSIONS, comparison),
    measureColumn(ECPM, formats),
    relativeChangeColumn("eCPM change", ECPM, comparison),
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
    ...(comparison.before ? [revenueChangeColumn(view)] : []),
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
  const comparison = view.comparison.reason ? view.comparison : view.detailComparison;
  const ownReason = view.comparison.reason ? null : comparison.reason;
  const warnings = shortfallSentences(ownReason, detailShortfalls(view.period, view.calendar.accounts));
  return { ...view, comparison, warnings };
}

/** The narrowest level that the file holds for the view. See series.py. */
function seriesOf({ by_app, by_account, overall }, view) {
  if (view.app !== null || !overall) return view.select(by_app);
  if (view.account !== null && by_account) return view.select(by_account);
  return overall.filter(view.isInCurrency);
}

function unattributedRow(series, levels, view) {
  const accountRemainders = remaindersIn(levels.by_app, view);
  const ofApp = (range) => unattributedOfApp({ totals: view.apps, detail: series, accountRemainders }, range);
  const ofAccounts = (range) => sumOver(accountRemainders, range);
  return { ...UNATTRIBUTED_ROW, ...rowSums(view.app === null ? ofAccounts : ofApp, view) };
}

function differenceRow(rows, headline) {
  const together = mixedRow("", rows);
  const lack = (name) => headline[name] && gapOf(headline[name], [together[name]]);
  return { ...DIFFERENCE_ROW, sums: lack("sums"), now: lack("now"), before: lack("before") };
}

function isRounding({ sums, before = sums }) {
  return [sums, before].every(({ revenue, impressions }) => magnitude(revenue) < SMALLEST_GAP_MICROS && !impressions);
}

function detailRows(id, view) {
  const { levels, describe } = BREAKDOWNS[id];
  const series = seriesOf(levels, view).filter((own) => !isRemainder(own));
  return { series, members: memberRows(series, view, (own) => describe(own, view)) };
}

const appRows = (view) => memberRows(view.apps, view, (own) => (isRemainder(own) ? NO_APP_ROW : describeApp(own.app)));

/** The rows of three tables, by what they are called: for a day that the file has no causes of. */
export function rowsByTable(view) {
  const detail = detailView(view);
  const hasDetail = Boolean(detail.comparison.before);
  return {
    apps: view.app === null ? appRows(view) : [],
    "ad sources": hasDetail ? detailRows("ad-sources", detail).members : [],
    countries: hasDetail ? detailRows("countries", detail).members : [],
  };
}

function showRevenueTable(id, view, { notes = [], total, ...table }) {
  showTable(id, {
    ...table,
    total: { ...total, detail: shareOfApps(view)?.short },
    contents: { ...contentsOf(view), comparison: view.comparison },
    notes: [...notes, ...noAppRemarks(view, view.period, view.comparison.before)],
  });
}

function showBreakdown(id, view, headline) {
  const { levels, noun, nouns, columns = revenueColumns, notes = [] } = BREAKDOWNS[id];
  const { series, members } = detailRows(id, view);
  const unattributed = unattributedRow(series, levels, view);
  const gaps = [unattributed, differenceRow([...members, unattributed], headline)];
  const rows = [...members, ...gaps.filter((gap) => !isRounding(gap))];
  showRevenueTable(id, view, {
    noun,
    rows,
    downloadOnly: gaps.filter((gap) => isRounding(gap) && gap.sums.revenue),
    columns: columns(view, rows),
    total: mixedRow("Total", [...members, ...gaps]),
    notes: [...notes, ...otherRowNotes(series, nouns)],
    warnings: view.warnings,
  });
}

export function showBreakdowns(view) {
  showRevenueTable("apps", view, {
    noun: "App",
    columns: [...revenueColumns(view), measureColumn(MATCH_RATE, view.formats)],
    rows: appRows(view),
  });
  const detail = detailView(view);
  const headline = rowSums((range) => sumOver(view.apps, range), detail);
  for (const id of Object.keys(BREAKDOWNS)) showBreakdown(id, detail, headline);
}
