// The headline figures, and the sentences that say what they hold and what they are compared with.

import { shortfallSentences, shortfalls, totalsShortfalls } from "../data/calendar.js";
import { lengthOf } from "../data/days.js";
import { changeIn, HEADLINES, MATCH_RATE, REVENUE } from "../data/measures.js";
import { lastDueDay } from "../data/period.js";
import { sumOver, UNATTRIBUTED } from "../data/series.js";
import { shareOfApps } from "../data/view.js";
import { byId, element, figure, relativeChange } from "../parts/elements.js";
import { moneyText, plural, rangeText } from "../parts/format.js";

// With more characters than this, two headlines don't fit side by side on a phone.
const LONG_HEADLINE = 14;

function partialSentences({ period, calendar }) {
  if (period.end <= calendar.lastFinished) return [];
  const partial = rangeText({ start: Math.max(period.start, calendar.lastFinished + 1), end: period.end });
  return [`Totals include ${partial}, which is partial: it was still arriving when it was read.`];
}

function comparisonSentences({ comparison: { now, before, description } }) {
  if (!before) return [];
  const other = description ? `${description}, ${rangeText(before)}` : rangeText(before);
  return [`Changes compare ${rangeText(now)} with ${other}.`];
}

/** The days that were picked and that the accounts lack: before they all began, or since. */
function missingDaySentences({ period, picked, dates, day, calendar, comparison }) {
  const histories = calendar.accounts.map(({ totals }) => totals);
  const first = day ?? dates.start;
  const late = first < calendar.start ? histories.filter((history) => first < history.first) : [];
  const due = { start: period.start, end: Math.min(day ?? picked.end, lastDueDay(calendar)) };
  const clauses = [...shortfalls(late, () => [first]), ...totalsShortfalls(due, calendar.accounts)];
  return shortfallSentences(comparison.reason, clauses);
}

function unattributedSentences({ apps, period, currency }) {
  const remainders = apps.filter(({ member }) => member === UNATTRIBUTED);
  const { revenue } = sumOver(remainders, period);
  return revenue ? [`Revenue includes ${moneyText(revenue, currency)} that AdMob attributes to no app.`] : [];
}

function changeLine(measure, { now, before }, { period, comparison, formats }) {
  const moved = before ? changeIn(measure, now, before) : null;
  if (moved === null) return ["No comparison"];
  const change = relativeChange(moved, measure === MATCH_RATE ? " pts" : "%");
  // If the headline has more days than were compared, the earlier figure beside it would invite the wrong sum.
  if (comparison.now.end < period.end) return [change, ` over ${plural(lengthOf(comparison.now), "day")}`];
  return [change, " from ", figure(measure.value(before), formats[measure.format])];
}

export function showSummary(view) {
  const { apps, period, comparison, formats } = view;
  const sums = sumOver(apps, period);
  const compared = comparison.before
    ? { now: sumOver(apps, comparison.now), before: sumOver(apps, comparison.before) }
    : {};
  const share = shareOfApps(view);
  const card = (measure) =>
    element(
      "div",
      { class: "card" },
      element("dt", {}, measure.title, share && measure === REVENUE && element("small", {}, ` ${share.short}`)),
      element("dd", { class: "amount" }, figure(measure.value(sums), formats[measure.format])),
      element("dd", { class: "against" }, ...changeLine(measure, compared, view)),
    );
  const summary = byId("summary");
  summary.replaceChildren(...HEADLINES.map(card));

  // The style sheet sizes the headlines so that the longest fits its card.
  const characters = Math.max(...[...summary.querySelectorAll(".amount")].map(({ textContent }) => textContent.length));
  summary.style.setProperty("--characters", characters);
  summary.classList.toggle("long", characters > LONG_HEADLINE);

  byId("comparison").textContent = [
    ...comparisonSentences(view),
    ...missingDaySentences(view),
    ...partialSentences(view),
    ...unattributedSentences(view),
    ...(share ? [share.long] : []),
  ].join(" ");
}
