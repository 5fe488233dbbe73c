// Which of AdMob's days are loaded, and which are finished: complete, and no longer arriving.
//
// Each account has two histories, as figures.py wrote them: its `totals`, and its `detail`.

import { capitalized, dayText, listed } from "../parts/format.js";
import { daysOf } from "./days.js";
import { distinct, groupBy } from "./lists.js";

export const RECENT_DAYS = 30;

/** A sentence calls the history by `noun` and, if the page has several accounts, by `owner`. */
export function historyOf({ days, partial_days }, noun, owner) {
  return { noun, owner, first: days[0], last: days.at(-1), loaded: new Set(days), partial: new Set(partial_days) };
}

export function calendarOf(accounts) {
  const start = Math.min(...accounts.map((account) => account.first_day));
  const end = Math.max(...accounts.map((account) => account.totals.last));
  // Accounts in different zones can each be in the middle of a different day.
  const isPartial = (day) => accounts.some((account) => account.totals.partial.has(day));
  let lastFinished = end;
  while (isPartial(lastFinished)) lastFinished -= 1;
  return { accounts, start, end, lastFinished };
}

export const isFinished = (history, day) => history.loaded.has(day) && !history.partial.has(day);

function whyUnfinished({ first, last, loaded, partial }, day) {
  if (!loaded.size) return "isn't loaded";
  if (day < first) return `begins on ${dayText(first)}`;
  if (day >= last) return `ends ${partial.has(last) ? "part-way through" : "on"} ${dayText(last)}`;
  return `${loaded.has(day) ? "has only part of" : "lacks"} ${dayText(day)}`;
}

/**
 * Clauses such as "the history of pub-1 ends on Dec 28, 2026", for the days that `unfinishedDays` gives for each
 * history. Histories that lack the same days share a clause.
 */
export function shortfalls(histories, unfinishedDays) {
  const found = histories.flatMap((history) =>
    unfinishedDays(history)
      .filter((day) => day !== undefined)
      .map((day) => ({ ...history, reason: whyUnfinished(history, day) })),
  );
  return [...groupBy(found, ({ reason }) => reason)].map(([reason, alike]) => {
    const owners = distinct(alike.map(({ owner }) => owner)).filter(Boolean);
    const whose = owners.length ? ` of ${listed(owners.sort())}` : "";
    return `the ${alike[0].noun}${whose} ${reason}`;
  });
}

/** What the accounts lack of these days, once they have begun. */
export function totalsShortfalls(range, accounts) {
  const days = daysOf(range);
  return shortfalls(
    accounts.map(({ totals }) => totals),
    (history) => [days.findLast((day) => day >= history.first && !isFinished(history, day))],
  );
}

function isDetailBehind({ totals, ...detail }, day) {
  if (isFinished(totals, day)) return !isFinished(detail, day);
  return totals.loaded.has(day) && day > detail.last;
}

/** Where the accounts' detail has less of these days than their totals have. */
export function detailShortfalls(range, accounts, { sinceItBegan = false } = {}) {
  const histories = accounts.map(({ totals, detail }) => ({ ...detail, totals }));
  return shortfalls(histories, (history) => {
    const days = daysOf(range).filter((day) => (!sinceItBegan || day >= history.first) && isDetailBehind(history, day));
    return [days[0], days.at(-1)];
  });
}

/** The clauses as sentences, after the reason why there is no comparison. None is said twice. */
export function shortfallSentences(reason, clauses) {
  const others = clauses.filter((clause) => clause !== reason).map((clause) => `${capitalized(clause)}.`);
  return reason ? [`No comparison: ${reason}.`, ...others] : others;
}
