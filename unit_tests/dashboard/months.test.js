import assert from "node:assert/strict";
import { test } from "node:test";
import { jointStanding, standingOf } from "../../admob_pipeline/dashboard/assets/scripts/data/months.js";
import { day } from "./support.js";

function november(not_final_reason, { days_missing = 0, last = "2026-12-02" } = {}) {
  const month = { first_day: day("2026-11-01"), not_final_reason, days_missing, can_be_final_at: "2026-12-04T08:00Z" };
  return standingOf(month, { lastDay: day(last), dueDay: day("2026-12-01") });
}

const words = ({ status, reason }) => `${status.word}. ${reason}`;

for (const [standing, expected] of [
  [november(null), "Final. Every day was read after AdMob froze it"],
  [november("month_open"), "Open. Not final: AdMob can still change it"],
  [november("month_open", { last: "2026-11-30" }), "Open. Not final: AdMob can still change it"],
  [november("month_open", { last: "2026-11-27" }), "Incomplete. Not final: its history ends on Nov 27, 2026"],
  [november("month_open", { days_missing: 1 }), "Incomplete. Not final: 1 day is missing"],
  [november("days_missing", { days_missing: 19 }), "Incomplete. Not final: 19 days are missing"],
  [november("no_receipts"), "Unconfirmed. Not final: report_days has no receipts for it"],
  [november("read_before_freeze"), "Provisional. Not final: some days were last read before AdMob froze it"],
  [november("days_young"), "Provisional. Not final: its last days settle at 2026-12-04 08:00 UTC"],
]) {
  test(expected, () => assert.equal(words(standing), expected));
}

test("a month of several accounts has the status of its worst", () => {
  assert.equal(words(jointStanding([november(null), november(null)])), "Final. All accounts");
  const mixed = [november("days_young"), november("no_receipts"), november(null)];
  assert.equal(words(jointStanding(mixed)), "Unconfirmed. 1 of 3 accounts");
});
