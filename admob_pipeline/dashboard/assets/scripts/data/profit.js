// Each app's revenue less what Google Ads spent on it. sources.py says which amounts can be compared.
//
// An amount is `{ currency, micros }`, or undefined where it is unknown.

import { currencyName, listed } from "../parts/format.js";
import { distinct, groupBy } from "./lists.js";
import { addUp, isRemainder, sumOver } from "./series.js";

/** The amounts that `microsOf` takes from the sums, in each currency that has some. */
export function amountsOf(allSeries, period, microsOf) {
  return [...groupBy(allSeries, ({ currency }) => currency)]
    .map(([currency, own]) => ({ currency, micros: microsOf(sumOver(own, period)) }))
    .filter(({ micros }) => micros);
}

export function comparedAmounts({ revenue, cost }, currency) {
  const amount = (micros) => ({ currency, micros });
  return { revenue: amount(revenue), cost: amount(cost), profit: amount(revenue - cost) };
}

/** An app that earns in one currency and spends in another has no profit, even on the days when it spent nothing. */
function unconvertedLines(own, period, currency) {
  const earned = amountsOf(own, period, (sums) => sums.revenue + sums.revenue_apart);
  const spent = amountsOf(own, period, (sums) => sums.cost + sums.cost_apart);
  if (![...earned, ...spent].some((amount) => amount.currency === currency)) return [];
  const sides = Object.entries({ earns: earned, spends: spent })
    .filter(([, amounts]) => amounts.length)
    .map(([verb, amounts]) => `${verb} in ${listed(amounts.map((amount) => currencyName(amount.currency)))}`);
  return Array.from({ length: Math.max(earned.length, spent.length) }, (_, index) => ({
    series: own[0],
    sums: addUp([]),
    isUnconverted: true,
    reason: `Currencies differ: ${sides.join(", ")}`,
    revenue: earned[index],
    cost: spent[index],
  }));
}

function appLines(own, period, currency) {
  const { revenue_apart, cost_apart } = sumOver(own, period);
  if (revenue_apart || cost_apart) return unconvertedLines(own, period, currency);
  const inCurrency = own.filter((each) => each.currency === currency);
  const sums = sumOver(inCurrency, period);
  if (!sums.revenue && !sums.cost) return [];
  const [series] = inCurrency;
  const amounts = comparedAmounts(sums, currency);
  if (!sums.days_of_unknown_cost || sums.cost) return [{ series, sums, ...amounts }];
  const reason = isRemainder(series) ? "It belongs to no app" : "Cost is unknown: AdMob links the app to no store";
  return [{ series, sums, revenue: amounts.revenue, reason }];
}

function oneSourceLines(allSeries, period, currency) {
  const inCurrency = allSeries.filter((series) => series.currency === currency);
  const { revenue_left_out, cost_left_out } = sumOver(inCurrency, period);
  if (!revenue_left_out && !cost_left_out) return [];
  const amount = (micros) => (micros ? { currency, micros } : undefined);
  const reason = "Only one source has loaded these days";
  return [{ sums: addUp([]), revenue: amount(revenue_left_out), cost: amount(cost_left_out), reason }];
}

/**
 * A line for each app that earned or spent in `currency`, with one of its `series`, and a last line without one for
 * the days that can't be compared. Each has `revenue`, `cost`, and a `profit` or else a `reason`. Its `sums` are
 * what counts towards the total's profit.
 */
export function profitLines(allSeries, period, currency) {
  const byApp = [...groupBy(allSeries, (series) => series.member).values()];
  return [...byApp.flatMap((own) => appLines(own, period, currency)), ...oneSourceLines(allSeries, period, currency)];
}

/** In the one currency that the amounts have. Of several, only those in `preferred` are added. */
function totalAmount(amounts, preferred) {
  const known = amounts.filter(Boolean);
  const currencies = distinct(known.filter((amount) => amount.micros).map((amount) => amount.currency));
  const currency = currencies.length === 1 ? currencies[0] : preferred;
  const added = known.filter((amount) => amount.currency === currency);
  if (!added.length) return undefined;
  return { currency, micros: added.reduce((sum, { micros }) => sum + micros, 0n), isPart: currencies.length > 1 };
}

/** Revenue and cost are their columns' sums. There is a profit only if all of the lines are in one currency. */
export function profitTotal(lines, currency) {
  const columnTotal = (name) =>
    totalAmount(
      lines.map((line) => line[name]),
      currency,
    );
  const hasProfit = lines.some((line) => line.profit) && !lines.some((line) => line.isUnconverted);
  const sums = addUp(hasProfit ? lines.map((line) => line.sums) : []);
  const profit = hasProfit ? comparedAmounts(sums, currency).profit : undefined;
  return { sums, revenue: columnTotal("revenue"), cost: columnTotal("cost"), profit };
}
