// What a table of the detail lacks of the headline. AdMob has three figures for a day, and they can differ either way:
//
//   the account's total   100
//   its apps' totals       98   so 2 is under "No app"
//   the detail's rows      97   so 3 is "Unattributed"
//
// The series hold both remainders for each account. One app's part of what is unattributed is worked out here.

import { runsOf } from "./days.js";
import { addUp, daysWithRevenue, subtract, sumOver } from "./series.js";

/**
 * What an app's totals have beyond its detail, on the days of a range when its account's detail has a remainder.
 * On other days a gap isn't AdMob's doing: one report was loaded later than the other.
 */
export function unattributedOfApp({ totals, detail, accountRemainders }, range) {
  const runs = runsOf(daysWithRevenue(accountRemainders, range));
  return addUp(runs.map((run) => gapOf(sumOver(totals, run), [sumOver(detail, run)])));
}

/** What `parts` lack of `whole`. Requests are left out, since the detail counts each once for every line that saw it. */
export function gapOf(whole, parts) {
  const { revenue, impressions } = subtract(whole, addUp(parts));
  return addUp([{ revenue, impressions }]);
}
