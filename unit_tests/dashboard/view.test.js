import assert from "node:assert/strict";
import { test } from "node:test";
import { account, day, givenPage, history, range, series, written } from "./support.js";

const tokyo = history("2025-11-20", "2027-01-02", { partial: ["2027-01-02"] });
const losAngeles = history("2026-09-01", "2027-01-01", { partial: ["2027-01-01"] });
givenPage({
  accounts: [
    account("pub-1", losAngeles),
    account("pub-2", tokyo, { currency: "JPY" }),
    account("pub-3", history("2026-09-01", "2026-11-30"), { currency: "EUR" }),
    account("pub-4", history("2027-01-01", "2027-01-01", { partial: ["2027-01-01"] }), { currency: "GBP" }),
  ],
  customers: [{ id: "1", currency: "USD", first_day: day("2025-11-03"), last_day: day("2026-12-31") }],
  app_names: ["1", "2", "3"].map((number) => ({ app: `app-${number}`, publisher_id: `pub-${number}`, title: "Game" })),
  apps: [series("remainder", "2026-12-01", { revenue: [5e6, 0, -2e6] }, { app: "pub-1" })],
});
const { noAppRemarks, viewOf } = await import("../../admob_pipeline/dashboard/assets/scripts/data/view.js");

const viewAt = (fragment) => viewOf(new URLSearchParams(fragment));

test("the last days end on each currency's own last finished day, and the chart adds the partial one", () => {
  assert.equal(written(viewAt("period=last-7").period), "2026-12-25..2026-12-31");
  assert.equal(written(viewAt("period=last-7").chartRange), "2026-12-25..2027-01-01");
  assert.equal(written(viewAt("period=last-7&currency=JPY").period), "2026-12-26..2027-01-01");
});

test("every view offers the same months, quarters and years", () => {
  for (const fragment of ["", "app=app-3"]) {
    const { Months, Quarters, Years } = viewAt(fragment).periods;
    assert.deepEqual([Months.length, Months[0].title, Months.at(-1).id], [15, "January 2027", "2025-11"]);
    assert.deepEqual([Quarters.length, Quarters[0].title, Quarters.at(-1).id], [6, "Q1 2027", "2025-Q4"]);
    assert.deepEqual(Years.map(written), [
      "2027-01-01..2027-12-31",
      "2026-01-01..2026-12-31",
      "2025-01-01..2025-12-31",
    ]);
  }
});

test("a period stays picked where there is nothing for it", () => {
  for (const fragment of ["period=2026-12&app=app-3", "period=2099-01", "period=2031-Q2", "period=2020"]) {
    const { picked, hasRevenue, ignored } = viewAt(fragment);
    assert.deepEqual([picked.id, hasRevenue, ignored], [new URLSearchParams(fragment).get("period"), false, []]);
  }
});

test("a history of only today is shown, with no comparison", () => {
  const { period, comparison } = viewAt("currency=GBP");
  assert.deepEqual([written(period), comparison.reason], ["2027-01-01..2027-01-01", "the period has no finished day"]);
});

test("a day that is selected in a month is compared with its weekday, while the chart keeps the month before", () => {
  const view = viewAt("period=2026-12&day=2026-12-15");
  assert.equal(view.day, day("2026-12-15"));
  assert.equal(written(view.comparison.before), "2026-12-08..2026-12-08");
  assert.equal(written(view.chartComparison.before), "2026-11-01..2026-11-30");
});

test("Google Ads has its own days, even before any of AdMob's", () => {
  const view = viewAt("period=2025-11");
  assert.deepEqual([view.hasRevenue, written(view.googleAdsPeriod)], [false, "2025-11-03..2025-11-30"]);
});

test("dates beyond the history are cut to it", () => {
  assert.equal(written(viewAt("period=custom&from=0001-01-01&to=9999-12-31").period), "2026-09-01..2027-01-01");
});

for (const [dates, mistake] of [
  ["from=&to=2026-12-01", "Pick a From date."],
  ["from=2026-02-31&to=2026-12-01", "Pick a From date."],
  ["from=2026-12-01", "Pick a To date."],
  ["from=soon", "Pick a From date and a To date."],
  ["from=2026-12-10&to=2026-12-01", "Pick a From date on or before the To date."],
  ["from=2026-12-01&to=2026-12-01", null],
]) {
  test(`${dates} gives ${mistake}`, () => assert.equal(viewAt(`period=custom&${dates}`).mistake, mistake));
}

test("what a link names and the page lacks is named, and the default is shown", () => {
  const view = viewAt("app=gone&period=2026-Q5&against=soon&day=never&chart=pie");
  assert.deepEqual(view.ignored, ["app", "period", "comparison"]);
  assert.deepEqual([view.picked.id, view.baseline.id, view.day], ["last-30", "weekdays", null]);
});

test("an app is told of its own account's money that has no app, of either sign", () => {
  const ranges = [range("2026-12-01"), range("2026-12-02"), range("2026-12-03")];
  assert.deepEqual(noAppRemarks(viewAt("app=app-1"), ...ranges), [
    "For Dec 1, 2026, the account also has $5.00 that AdMob attributes to no app, which may be this app's.",
    "For Dec 3, 2026, the account's apps add up to $2.00 more than its total, so this app's revenue may be too high.",
  ]);
  for (const fragment of ["", "app=app-2"]) assert.deepEqual(noAppRemarks(viewAt(fragment), ...ranges), []);
});
