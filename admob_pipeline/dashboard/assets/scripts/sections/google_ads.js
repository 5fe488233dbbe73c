// The Google Ads section. It has the dates that were picked, whatever AdMob has of them.

import { CUSTOMERS, customerName, historyWarnings, otherCurrencyNotes } from "../data/customers.js";
import { countMeasure, decimal, IMPRESSIONS, moneyMeasure, ratioMeasure } from "../data/measures.js";
import { lastDayOf } from "../data/series.js";
import { ADMOB_CALENDAR, DATA } from "../data/studio.js";
import { measureColumn, wordsColumn } from "../parts/columns.js";
import { byId } from "../parts/elements.js";
import { dayText, formatsFor, joined, NOTHING, sentenceCase } from "../parts/format.js";
import { memberRows, otherRowNotes } from "../parts/rows.js";
import { showTable } from "../parts/table.js";
import { showProfit } from "./profit.js";

const TRAFFIC = [
  moneyMeasure("Cost", "cost"),
  IMPRESSIONS,
  countMeasure("Clicks", "clicks"),
  countMeasure("Interactions", "interactions"),
  ratioMeasure("CTR", "finePercent", "clicks", "impressions"),
  ratioMeasure("Avg. CPC", "price", "cost", "clicks", 1e-6),
];
const CONVERSIONS = [
  { title: "Conversions", format: "fractional", value: (sums) => decimal(sums.conversion_micros) },
  ratioMeasure("Conv. rate", "finePercent", "conversion_micros", "interactions", 1e-6),
  ratioMeasure("Cost / conv.", "price", "cost", "conversion_micros"),
];

/** By the id of its panel, which is also its name in the data. */
const SPENDING = {
  campaigns: { noun: "Campaign", measures: [...TRAFFIC, ...CONVERSIONS] },
  ads: {
    noun: "Ad",
    measures: [...TRAFFIC, ...CONVERSIONS],
    notes: ["Cost that belongs to no ad, such as Performance Max's, is only under Campaigns."],
  },
  keywords: { noun: "Keyword", measures: TRAFFIC },
};

function describeSpending({ labels: { title, status, match_type, campaign, ad_group, customer } }) {
  const match = match_type && `${sentenceCase(match_type)} match`;
  return { title, status, detail: joined(match, campaign, ad_group, CUSTOMERS.size > 1 && customerName(customer)) };
}

/** One of Google Ads' streams can fail while the others go on. */
function streamWarnings(series, customers, period) {
  const last = lastDayOf(series);
  const due = Math.min(period.end, ADMOB_CALENDAR.lastFinished, ...customers.map(({ last_day }) => last_day));
  return last < due ? [`This table's Google Ads data ends on ${dayText(last)}.`] : [];
}

function showSpending(id, view) {
  const { noun, measures, notes = [] } = SPENDING[id];
  const period = view.googleAdsPeriod;
  // Ads that are paid for in another currency than AdMob earns in are still worth seeing.
  const { currency } = DATA[id].find(view.isInCurrency) ?? DATA[id][0];
  const series = DATA[id].filter((own) => own.currency === currency);
  const customers = DATA.customers.filter((own) => own.currency === currency);
  showTable(id, {
    noun,
    columns: [
      ...measures.map((measure) => measureColumn(measure, formatsFor(currency))),
      wordsColumn("Status", (row) => sentenceCase(row.status) ?? NOTHING),
    ],
    rows: memberRows(series, { period }, describeSpending),
    contents: { period, currency },
    warnings: [...historyWarnings(customers, period), ...streamWarnings(series, customers, period)],
    notes: [
      ...notes,
      ...(view.owner === null ? [] : ["This view covers every campaign, whichever app or account is picked."]),
      ...otherRowNotes(series, `${noun.toLowerCase()}s`),
      ...otherCurrencyNotes(DATA[id], currency),
    ],
  });
}

/** Each table is shown only if its mart has rows. */
export function showGoogleAds(view) {
  const all = ["profit", ...Object.keys(SPENDING)];
  const shown = all.filter((id) => view.googleAdsPeriod && DATA[id].length);
  for (const id of all) byId(id).hidden = !shown.includes(id);
  byId("google-ads").hidden = !shown.length;
  for (const id of shown) {
    if (id === "profit") showProfit(view);
    else showSpending(id, view);
  }
}
