// Each app's revenue less what Google Ads spent on it. sources.py says which amounts can be compared.

import { groupBy } from "../data/lists.js";
import { decimal, ratioMeasure } from "../data/measures.js";
import { addUp, newSums, sumOver } from "../data/series.js";
import { DATA, describeApp } from "../data/studio.js";
import { measureColumn, wordsColumn } from "../parts/columns.js";
import { contentsOf } from "../parts/csv.js";
import { classes, element, figure } from "../parts/elements.js";
import { currencyName, formatsFor, joined, listed, moneyText } from "../parts/format.js";
import { memberRows } from "../parts/rows.js";
import { showTable } from "../parts/table.js";
import { historyWarnings, otherCurrencyNotes } from "./customers.js";

/** A measure's amounts in each currency that has some. */
function amountsOf(allSeries, period, microsOf) {
  return [...groupBy(allSeries, ({ currency }) => currency)]
    .map(([currency, own]) => ({ currency, micros: microsOf(sumOver(own, period)) }))
    .filter(({ micros }) => micros);
}

const allCost = (sums) => sums.cost + sums.cost_left_out + sums.cost_apart;

function describeProfit({ app, labels }) {
  if (app) return describeApp(app);
  return { title: labels.title, detail: joined(labels.platform, "not in AdMob"), id: labels.code };
}

/** With its `revenue`, `cost` and `profit`, each an amount in a currency or, if it is unknown, undefined. */
function withAmounts(row, currency) {
  const { revenue, cost, days_of_unknown_cost } = row.sums;
  const amount = (micros) => ({ currency, micros });
  if (!days_of_unknown_cost || cost)
    return { ...row, revenue: amount(revenue), cost: amount(cost), profit: amount(revenue - cost) };
  const reason = row.isUnattributed ? "It belongs to no app" : "Cost is unknown: AdMob links the app to no store";
  return { ...row, revenue: amount(revenue), reason };
}

/** Apps that earn in one currency and spend in another. Their amounts are shown as they are, and are in no total. */
function unconvertedRows(view, period) {
  const byApp = groupBy(DATA.profit.filter(view.isInScope), (series) => series.member);
  return [...byApp.values()].flatMap((own) => {
    const earned = amountsOf(own, period, (sums) => sums.revenue_apart);
    const spent = amountsOf(own, period, (sums) => sums.cost_apart);
    if (![...earned, ...spent].some(view.isInCurrency)) return [];
    const sides = Object.entries({ earns: earned, spends: spent })
      .filter(([, amounts]) => amounts.length)
      .map(([verb, amounts]) => `${verb} in ${listed(amounts.map(({ currency }) => currencyName(currency)))}`);
    return Array.from({ length: Math.max(earned.length, spent.length) }, (_, index) => ({
      ...describeProfit(own[0]),
      sums: newSums(),
      reason: `Currencies differ: ${sides.join(", ")}`,
      revenue: earned[index],
      cost: spent[index],
    }));
  });
}

function profitColumns({ formats, currency }, hasReasons) {
  const amountIn = (row, name) => {
    if (!row.isMixed || row.hasNoProfit) return row[name];
    const { revenue, cost } = row.sums;
    return { currency, micros: { revenue, cost, profit: revenue - cost }[name] };
  };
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

/** Names each amount that the table doesn't count. */
function leftOutNotes(view, period) {
  const { currency } = view;
  const notes = [];
  const sums = sumOver(view.select(DATA.profit), period);
  const unloaded = Object.entries({ revenue: sums.revenue_left_out, cost: sums.cost_left_out })
    .filter(([, micros]) => micros)
    .map(([name, micros]) => `${moneyText(micros, currency)} of ${name}`);
  if (unloaded.length) notes.push(`Left out: ${listed(unloaded)}, on days that only one source has loaded.`);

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

function totalOf(compared, unconverted, currency) {
  if (compared.some((row) => row.profit)) return { detail: unconverted.length > 0 && "without other currencies" };
  const { revenue } = addUp(compared.map(({ sums }) => sums));
  return { hasNoProfit: true, revenue: compared.length ? { currency, micros: revenue } : undefined };
}

export function showProfit(view) {
  const { currency, googleAdsPeriod: period } = view;
  const compared = memberRows(view.select(DATA.profit), { period }, describeProfit)
    .filter(({ sums }) => sums.revenue || sums.cost)
    .map((row) => withAmounts(row, currency));
  const unconverted = unconvertedRows(view, period);
  // Folded into one row with the profits, a loss or an unknown cost would be hidden.
  const rows = [...compared, ...unconverted].map((row) => ({
    ...row,
    isPinned: !row.profit || row.profit.micros < 0n,
  }));

  const notes = ["Profit is AdMob revenue less app campaigns' cost, by calendar day and not by cohort."];
  if (compared.some((row) => !row.profit) && compared.some((row) => row.profit)) {
    notes.push(
      "The total counts all revenue. Any spend on an app whose cost is unknown is under apps that are not in AdMob.",
    );
  }
  notes.push(...leftOutNotes(view, period));
  if (unconverted.length) notes.push("To compare them, set currency_code to the currency that Google Ads spends in.");
  showTable("profit", {
    noun: "App",
    columns: profitColumns(
      view,
      rows.some((row) => row.reason),
    ),
    rows,
    total: totalOf(compared, unconverted, currency),
    contents: { ...contentsOf(view), period },
    warnings: historyWarnings(DATA.customers, period),
    notes: [...notes, ...otherCurrencyNotes(DATA.profit.filter(view.isInScope), currency)],
  });
}
