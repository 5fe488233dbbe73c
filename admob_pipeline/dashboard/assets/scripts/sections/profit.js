// The table of each app's profit, and the notes on what it leaves out.

import { historyWarnings, otherCurrencyNotes } from "../data/customers.js";
import { decimal, ratioMeasure } from "../data/measures.js";
import { amountsOf, comparedAmounts, profitLines, profitTotal } from "../data/profit.js";
import { isRemainder, sumOver } from "../data/series.js";
import { DATA, describeApp } from "../data/studio.js";
import { noAppRemarks } from "../data/view.js";
import { measureColumn, wordsColumn } from "../parts/columns.js";
import { contentsOf } from "../parts/csv.js";
import { classes, element, figure } from "../parts/elements.js";
import { formatsFor, joined, listed, moneyText } from "../parts/format.js";
import { NO_APP_ROW } from "../parts/rows.js";
import { showTable } from "../parts/table.js";

const allCost = (sums) => sums.cost + sums.cost_left_out + sums.cost_apart;

function describeLine({ series }) {
  if (!series) return { title: "Days that can't be compared" };
  if (isRemainder(series)) return NO_APP_ROW;
  const { app, labels } = series;
  if (app) return describeApp(app);
  return { title: labels.title, detail: joined(labels.platform, "not in AdMob"), id: labels.code };
}

function profitColumns({ formats, currency }, hasReasons) {
  // Only rows that have a profit are folded, so the row that they are folded into has its amounts in its sums.
  const amountIn = (row, name) => ("revenue" in row ? row : comparedAmounts(row.sums, currency))[name];
  const amountColumn = (title, name) => {
    const value = (row) => (amountIn(row, name) ? decimal(amountIn(row, name).micros) : null);
    return { title, value, cell: (row) => figure(value(row), formatsFor(amountIn(row, name)?.currency).money) };
  };
  const currencyColumn = (title, name) => ({ title, isWords: true, value: (row) => amountIn(row, name)?.currency });
  const profit = amountColumn("Profit", "profit");
  return [
    {
      ...profit,
      cell: (row) => element("strong", { class: classes({ down: profit.value(row) < 0 }) }, profit.cell(row)),
    },
    amountColumn("Revenue", "revenue"),
    currencyColumn("Revenue currency", "revenue"),
    amountColumn("Cost", "cost"),
    currencyColumn("Cost currency", "cost"),
    measureColumn(ratioMeasure("Return on ad spend", "percent", "revenue", "cost"), formats),
    ...(hasReasons ? [{ ...wordsColumn("Why there is no profit", (row) => row.reason), isWide: true }] : []),
  ];
}

/** Names each cost that the table doesn't count. */
function leftOutNotes(view, period) {
  const { currency } = view;
  const notes = [];
  const outsideAdmob = amountsOf(
    DATA.profit.filter(({ app }) => !app),
    period,
    allCost,
  );
  if (view.owner !== null && outsideAdmob.length) {
    const amounts = listed(outsideAdmob.map((amount) => moneyText(amount.micros, amount.currency)));
    notes.push(
      `Left out: ${amounts} spent on apps that are in no AdMob account. They are listed when no account or app is picked.`,
    );
  }

  const sumsInCurrency = (allSeries) => sumOver(allSeries.filter(view.isInCurrency), period);
  const withoutApp = sumsInCurrency(DATA.campaigns).cost - allCost(sumsInCurrency(DATA.profit));
  if (withoutApp > 0n)
    notes.push(`Left out: ${moneyText(withoutApp, currency)} spent on campaigns that promote no app.`);
  return notes;
}

function profitNotes(rows, total) {
  const notes = ["Profit is AdMob revenue less app campaigns' cost, by calendar day and not by cohort."];
  if (total.profit && rows.some((row) => row.series && !row.profit)) {
    notes.push(
      "The total's profit counts revenue whose cost is unknown. Any spend on it is under apps that are not in AdMob.",
    );
  }
  if (total.profit && rows.some((row) => !row.series)) {
    notes.push("The total's profit and return leave out the days that can't be compared.");
  }
  if (rows.some((row) => row.isUnconverted)) {
    notes.push("For a profit, AdMob must be synced with currency_code set to the currency that Google Ads spends in.");
  }
  return notes;
}

export function showProfit(view) {
  const { currency, googleAdsPeriod: period } = view;
  const inScope = DATA.profit.filter(view.isInScope);
  const rows = profitLines(inScope, period, currency).map((line) => ({
    ...line,
    ...describeLine(line),
    // Folded into one row with the profits, a loss or an unknown cost would be hidden.
    isPinned: !line.profit || line.profit.micros < 0n,
  }));
  const total = profitTotal(rows, currency);
  showTable("profit", {
    noun: "App",
    columns: profitColumns(
      view,
      rows.some((row) => row.reason),
    ),
    rows,
    total: { ...total, detail: (total.revenue?.isPart || total.cost?.isPart) && "without other currencies" },
    contents: { ...contentsOf(view), period },
    warnings: historyWarnings(DATA.customers, period),
    notes: [
      ...profitNotes(rows, total),
      ...noAppRemarks(view, period),
      ...leftOutNotes(view, period),
      ...otherCurrencyNotes(inScope, currency),
    ],
  });
}
