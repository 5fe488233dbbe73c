import assert from "node:assert/strict";
import { test } from "node:test";
import { calendarOf, historyOf } from "../../admob_pipeline/dashboard/assets/scripts/data/calendar.js";
import {
  comparisonFor,
  defaultBaseline,
  namedBaseline,
} from "../../admob_pipeline/dashboard/assets/scripts/data/comparison.js";
import { customPeriod, namedPeriod } from "../../admob_pipeline/dashboard/assets/scripts/data/period.js";
import { day, history, range, written } from "./support.js";

/** Accounts named pub-1, pub-2 and so on, each with one of these histories. */
function calendarWith(...histories) {
  const accounts = histories.map((own, index) => ({
    first_day: own.days[0],
    totals: historyOf(own, "history", `pub-${index + 1}`),
  }));
  return calendarOf(accounts);
}

const UNTIL_MARCH_30 = calendarWith(history("2023-01-01", "2027-03-31", { partial: ["2027-03-31"] }));

function compare(periodText, against, calendar = UNTIL_MARCH_30) {
  const period = namedPeriod(periodText) ?? customPeriod(...periodText.split(".."));
  return comparisonFor(period, namedBaseline(against) ?? defaultBaseline(period), calendar);
}

for (const [period, against, before] of [
  ["2026-12", null, "2026-11-01..2026-11-30"],
  ["2026-11", null, "2026-10-01..2026-10-31"],
  ["2026-Q4", null, "2026-07-01..2026-09-30"],
  ["2026", null, "2025-01-01..2025-12-31"],
  ["2026-11-01..2026-12-31", null, "2026-09-01..2026-10-31"],
  ["2026-12-01..2026-12-30", null, "2026-10-27..2026-11-25"],
  ["2027-03", null, "2027-02-01..2027-02-28"],
  ["2027-Q1", null, "2026-10-01..2026-12-30"],
  ["2027", null, "2026-01-01..2026-03-30"],
  ["2026-12", "weekdays", "2026-10-27..2026-11-26"],
  ["2026-12-10..2026-12-12", "previous", "2026-12-07..2026-12-09"],
  ["2026-12", "month", "2026-11-01..2026-11-30"],
  ["2026-11-01..2026-11-05", "month", "2026-10-01..2026-10-05"],
  ["2026-11-24..2026-11-30", "month", "2026-10-24..2026-10-30"],
  ["2026-12-31..2026-12-31", "month", "2026-11-30..2026-11-30"],
  ["2026-12", "year", "2025-12-01..2025-12-31"],
  ["2025-02", "year", "2024-02-01..2024-02-29"],
  ["2024-02", "year", "2023-02-01..2023-02-28"],
  ["2026-12-24..2027-01-02", "year", "2025-12-24..2026-01-02"],
  ["2026-12", "2026-06", "2026-06-01..2026-06-30"],
  ["2026-12", "2026-Q4", "2026-10-01..2026-12-31"],
  ["2026-12", "2027-03", "2027-03-01..2027-03-30"],
  ["2026-12-01..2026-12-07", "2026-11-20..2026-12-03", "2026-11-20..2026-12-03"],
]) {
  test(`${period} against ${against ?? "the default"} is compared with ${before}`, () => {
    assert.equal(written(compare(period, against).before), before);
  });
}

test("all of a period's finished days count, and other lengths are compared by the day", () => {
  const december = compare("2026-12", "month");
  assert.deepEqual([written(december.now), december.isByTheDay], ["2026-12-01..2026-12-31", true]);
  const march = compare("2027-03", "year");
  assert.deepEqual([written(march.now), march.isByTheDay], ["2027-03-01..2027-03-30", false]);
});

test("a selected day is compared with the day in its place among the chosen ones", () => {
  const fifthDay = { ...range("2026-12-05"), place: 4 };
  const against = (text) => comparisonFor(fifthDay, namedBaseline(text), UNTIL_MARCH_30);
  assert.equal(written(against("2026-06-11..2026-06-20").before), "2026-06-15..2026-06-15");
  assert.match(against("2026-06-11..2026-06-14").reason, /no day in this one's place/);
});

for (const [period, against, reason] of [
  ["2027-03-31..2027-03-31", null, "the period has no finished day"],
  ["2026-12", "2027-04", "the other period has no finished day"],
  ["2023-06", "year", "the history of pub-1 begins on Jan 1, 2023"],
  ["2026-12", "..2026-06-10", "pick the first day to compare with"],
  ["2026-12", "2026-06-10..", "pick the last day to compare with"],
  ["2026-12", "2026-06-10..2026-06-09", "the first day to compare with is after the last"],
]) {
  test(`there is no comparison when ${reason}`, () => assert.deepEqual(compare(period, against), { reason }));
}

test("an account that fell behind or began late fakes no change", () => {
  const calendar = calendarWith(history("2026-10-01", "2026-12-31"), history("2026-12-12", "2026-12-22"));
  const reasonFor = (period) => compare(period, null, calendar).reason;
  for (const period of ["2026-12-25..2026-12-31", "2026-12-29..2026-12-31", "2026-12-21..2026-12-23"]) {
    assert.equal(reasonFor(period), "the history of pub-2 ends on Dec 22, 2026");
  }
  assert.equal(reasonFor("2026-12-18..2026-12-22"), "the history of pub-2 begins on Dec 12, 2026");
  assert.equal(reasonFor("2026-12-20..2026-12-22"), undefined);
  assert.equal(reasonFor("2026-12-30..2026-12-31"), undefined, "It is in neither period.");
});

test("a day that is missing, or was read only in part, is not taken for a poor one", () => {
  const reasonWith = (flaw) => compare("2026-12", null, calendarWith(history("2026-10-01", "2026-12-31", flaw))).reason;
  assert.equal(reasonWith({ lacks: ["2026-11-09"] }), "the history of pub-1 lacks Nov 9, 2026");
  assert.equal(reasonWith({ partial: ["2026-12-09"] }), "the history of pub-1 has only part of Dec 9, 2026");
});

test("a day is finished only when every account has finished it", () => {
  const tokyo = history("2026-12-01", "2027-01-02", { partial: ["2027-01-02"] });
  const losAngeles = history("2026-12-01", "2027-01-01", { partial: ["2027-01-01"] });
  assert.equal(calendarWith(tokyo).lastFinished, day("2027-01-01"));
  assert.equal(calendarWith(tokyo, losAngeles).lastFinished, day("2026-12-31"));
});
