// The rows that tables are made of. A row has:
//
// - `title`, and perhaps a `detail`, an `id`, and an `order` to sort its name by;
// - `sums`, and with a comparison also `now` and `before`;
// - perhaps `parts`, which are rows shown under it;
// - perhaps `isMixed`, if it adds several members together, or `isPinned`, if it must never be folded away.

import { distinct, groupBy } from "../data/lists.js";
import { addUp, sumOver, UNATTRIBUTED } from "../data/series.js";
import { LOCALE } from "./format.js";

export const UNATTRIBUTED_ROW = { title: "Unattributed", detail: null, id: null, isUnattributed: true, isPinned: true };
export const UNATTRIBUTED_NOTE = "Unattributed is revenue that is in AdMob's total for a day, but in none of its rows.";

function describeMember(series, describe) {
  if (series.member === null) return { title: "Other", isMixed: true };
  if (series.member === UNATTRIBUTED) return UNATTRIBUTED_ROW;
  return { id: series.member, ...describe(series) };
}

/** One row for each member that had anything in the period, or in the one that it is compared with. */
export function memberRows(allSeries, { period, comparison }, describe) {
  const rows = [...groupBy(allSeries, (series) => series.member).values()].map((own) => ({
    ...describeMember(own[0], describe),
    sums: sumOver(own, period),
    now: comparison?.now && sumOver(own, comparison.now),
    before: comparison?.before && sumOver(own, comparison.before),
  }));
  const hasAnything = (sums = {}) => Object.values(sums).some(Boolean);
  return rows.filter((row) => hasAnything(row.sums) || hasAnything(row.before));
}

export function mixedRow(title, rows) {
  const add = (name) => addUp(rows.map((row) => row[name] ?? {}));
  return { title, isMixed: true, sums: add("sums"), now: add("now"), before: add("before") };
}

/** Says so if the file holds only the best members by name. */
export function otherRowNotes(allSeries, nouns) {
  const members = distinct(allSeries.map(({ member }) => member));
  if (!members.includes(null)) return [];
  const named = members.filter((member) => member !== null && member !== UNATTRIBUTED).length.toLocaleString(LOCALE);
  return [
    `To keep this file small, it names the ${named} ${nouns} that have had the best days. The rest are in Other.`,
  ];
}
