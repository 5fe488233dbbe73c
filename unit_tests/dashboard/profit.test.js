import assert from "node:assert/strict";
import { test } from "node:test";
import { profitLines, profitTotal } from "../../admob_pipeline/dashboard/assets/scripts/data/profit.js";
import { range, series } from "./support.js";

const DAYS = range("2026-12-01", "2026-12-31");
const app = (name, currency, measures) => series(name, "2026-12-01", measures, { currency });
const shown = (line) =>
  ["revenue", "cost", "profit"].map((name) => line[name] && `${line[name].micros} ${line[name].currency}`);

/** Revenue, cost and profit of each line, and last of the total. */
function table(allSeries, currency) {
  const lines = profitLines(allSeries, DAYS, currency);
  return [...lines, profitTotal(lines, currency)].map(shown);
}

const IN_TWO_CURRENCIES = [
  app("daily", "VND", { revenue_apart: [3000] }),
  app("daily", "USD", { cost_apart: [4] }),
  app("paused", "VND", { revenue_apart: [1000, 0], revenue: [0, 276] }),
  app("paused", "USD", { cost_apart: [3] }),
  app("unadvertised", "VND", { revenue: [662] }),
];

test("with cost in another currency, each app has one line, and the total has each column's sum and no profit", () => {
  assert.deepEqual(table(IN_TWO_CURRENCIES, "VND"), [
    ["3000 VND", "4 USD", undefined],
    ["1276 VND", "3 USD", undefined],
    ["662 VND", "0 VND", "662 VND"],
    ["4938 VND", "7 USD", undefined],
  ]);
  assert.equal(profitLines(IN_TWO_CURRENCIES, DAYS, "VND")[0].reason, "Currencies differ: earns in VND, spends in USD");
});

test("the currency of the cost shows the apps that spend in it", () => {
  assert.deepEqual(table(IN_TWO_CURRENCIES, "USD").at(-1), ["4276 VND", "7 USD", undefined]);
  assert.deepEqual(table(IN_TWO_CURRENCIES, "EUR"), [[undefined, undefined, undefined]]);
});

test("currencies are never added: of several, the total has the one that is picked, and says so", () => {
  const lines = profitLines([...IN_TWO_CURRENCIES, app("local", "USD", { revenue: [9], cost: [5] })], DAYS, "USD");
  const { revenue, cost } = profitTotal(lines, "USD");
  assert.deepEqual(revenue, { currency: "USD", micros: 9n, isPart: true });
  assert.deepEqual(cost, { currency: "USD", micros: 12n, isPart: false });
});

test("days that only one source has count in revenue and cost, but not in profit", () => {
  const measures = { revenue: [100], cost: [30], revenue_left_out: [8], cost_left_out: [1] };
  assert.deepEqual(table([app("game", "USD", measures)], "USD"), [
    ["100 USD", "30 USD", "70 USD"],
    ["8 USD", "1 USD", undefined],
    ["108 USD", "31 USD", "70 USD"],
  ]);
});

test("a negative remainder has no profit of its own, and lowers the total's", () => {
  const remainder = app("remainder", "USD", { revenue: [-2], days_of_unknown_cost: [1] });
  assert.deepEqual(table([app("game", "USD", { revenue: [100], cost: [30] }), remainder], "USD").slice(1), [
    ["-2 USD", undefined, undefined],
    ["98 USD", "30 USD", "68 USD"],
  ]);
});
