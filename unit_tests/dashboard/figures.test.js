import assert from "node:assert/strict";
import { test } from "node:test";
import { gapOf, unattributedOfApp } from "../../admob_pipeline/dashboard/assets/scripts/data/gaps.js";
import {
  changeIn,
  decimal,
  ECPM,
  IMPRESSIONS,
  MATCH_RATE,
  REVENUE,
  revenueChange,
} from "../../admob_pipeline/dashboard/assets/scripts/data/measures.js";
import { addUp, sumDaily, sumOver } from "../../admob_pipeline/dashboard/assets/scripts/data/series.js";
import { range, series } from "./support.js";

const DECEMBER = range("2026-12-01", "2026-12-31");
const NOVEMBER = range("2026-11-01", "2026-11-30");

test("sums stay exact past what a float holds", () => {
  const large = series("app", "2026-12-01", { revenue: ["9007199254740993", "9007199254740993", "1"] });
  assert.equal(REVENUE.value(sumOver([large], DECEMBER)), "18014398509.481987");
});

test("a negative amount keeps its sign, even under one unit", () => {
  assert.deepEqual([-1n, -1_500_000n, 0n].map(decimal), ["-0.000001", "-1.500000", "0.000000"]);
});

test("a sum has both ends of its range, and nothing beyond them", () => {
  const all = [series("a", "2026-11-29", { revenue: [1, 20, 300, 4000] }), series("b", "2026-10-01", { revenue: [7] })];
  const days = range("2026-11-30", "2026-12-01");
  assert.equal(sumOver(all, days).revenue, 320n);
  assert.deepEqual(
    sumDaily(all, days).map(({ revenue }) => revenue),
    [20n, 300n],
  );
});

test("periods of different lengths are compared by the day, and their rates as they are", () => {
  const now = addUp([{ revenue: 31 * 110, impressions: 31 * 10, requests: 100, matched: 50 }]);
  const before = addUp([{ revenue: 30 * 100, impressions: 30 * 10, requests: 100, matched: 25 }]);
  const comparison = { now: DECEMBER, before: NOVEMBER };
  assert.equal(revenueChange({ now, before }, comparison), 31n * 10n);
  const changes = [REVENUE, IMPRESSIONS, ECPM, MATCH_RATE].map((each) => changeIn(each, { now, before }, comparison));
  assert.deepEqual(
    changes.map((change) => Math.round(change * 1e6) / 1e6 + 0),
    [0.1, 0, 0.1, 0.25],
  );
});

test("a negative amount that shrinks has risen, and nothing is compared with zero", () => {
  const change = (now, before) =>
    changeIn(
      REVENUE,
      { now: addUp([{ revenue: now }]), before: addUp([{ revenue: before }]) },
      { now: DECEMBER, before: DECEMBER },
    );
  assert.equal(change(-1e6, -4e6), 0.75);
  assert.equal(change(1e6, 0), null);
});

test("impressions that weren't synced are unknown, and not zero", () => {
  assert.equal(IMPRESSIONS.value(addUp([{ revenue: 5, impressions: 0 }])), null);
  assert.equal(IMPRESSIONS.value(addUp([{ revenue: 0, impressions: 0 }])), "0");
});

test("a gap has a sign, and no requests", () => {
  const whole = addUp([{ revenue: 100, impressions: 10, requests: 20 }]);
  const parts = [60, 45].map((revenue) => addUp([{ revenue, impressions: 4, requests: 90 }]));
  assert.deepEqual({ ...gapOf(whole, parts) }, { revenue: -5n, impressions: 2n });
});

test("an app's gap is unattributed only on the days when its account has a remainder, of either sign", () => {
  const totals = [series("app", "2026-12-01", { revenue: [100, 100, 100, 100] })];
  const detail = [series("US", "2026-12-01", { revenue: [90, 100, 103] })];
  const accountRemainders = [series("remainder", "2026-12-01", { revenue: [50, 0, -9] })];
  assert.equal(unattributedOfApp({ totals, detail, accountRemainders }, DECEMBER).revenue, 10n - 3n);
});
