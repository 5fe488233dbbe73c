// The rows that tables are made of. A row has:
//
// - `title`, and perhaps a `detail`, an `id`, and an `order` to sort its name by;
// - `sums`, and with a comparison also `now` and `before`;
// - perhaps `parts`, which are rows shown under it;
// - perhaps `isMixed`, if it adds several members together, or `isPinned`, if it must never be folded away;
// - perhaps `isGap`, if it holds what the other rows lack of the total, and a `note` that says what that is.

import { distinct, groupBy } from "../data/lists.js";
import { addUp, isRemainder, sumOver } from "../data/series.js";
import { LOCALE } from "./format.js";

const gapRow = (title, meaning) => ({ title, note: `"${title}" ${meaning}`, id: null, isGap: true, isPinned: true });

export const NO_APP_ROW = gapRow("No app", "is AdMob's total for the account, less its totals for the apps.");
export const UNATTRIBUTED_ROW = gapRow(
  "Unattributed",
  "is AdMob's total, less the rows of its detailed report. It has no ad unit, ad source or country.",
);
export const DIFFERENCE_ROW = gapRow(
  "Difference from totals",
  "arises when AdMob's totals and its detail were loaded at different times, or disagree.",
);

/** A row's `sums`, `now` and `before`, from a function that gives the sums of a range. */
export function rowSums(sumsOf, { period, comparison }) {
  return {
    sums: sumsOf(period),
    now: comparison?.now && sumsOf(comparison.now),
    before: comparison?.before && sumsOf(comparison.before),
  };
}

const hasAnything = ({ sums, before = {} }) => [sums, before].flatMap(Object.values).some(Boolean);

/** One row for each member that had anything in the period, or in the one that it is compared with. */
export function memberRows(allSeries, view, describe) {
  const rows = [...groupBy(allSeries, (series) => series.member)].map(([member, own]) => ({
    ...(member === null ? { title: "Other", isMixed: true } : { id: member, ...describe(own[0]) }),
    ...rowSums((range) => sumOver(own, range), view),
  }));
  return rows.filter(hasAnything);
}

export function mixedRow(title, rows) {
  const add = (name) => addUp(rows.map((row) => row[name] ?? {}));
  return { title, isMixed: true, sums: add("sums"), now: add("now"), before: add("before") };
}

/** Says so if the file holds only the best members by name. */
export function otherRowNotes(allSeries, nouns) {
  const members = distinct(allSeries.filter((series) => !isRemainder(series)).map(({ member }) => member));
  if (!members.includes(null)) return [];
  const named = (members.length - 1).toLocaleString(LOCALE);
  return [
    `To keep this file small, it names the ${named} ${nouns} that have had the best days. The rest are in Other.`,
  ];
}
