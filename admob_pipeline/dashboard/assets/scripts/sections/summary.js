// The headline figures, and the sentences that say what they hold and what they are compared with.

import { shortfallSentences, shortfalls, totalsShortfalls } from "../data/calendar.js";
import { lengthOf } from "../data/days.js";
import { changeIn, HEADLINES, MATCH_RATE, magnitude, REVENUE } from "../data/measures.js";
import { isRemainder, sumOver } from "../data/series.js";
import { lastDueDay } from "../data/studio.js";
import { noAppRemarks, shareOfApps } from "../data/view.js";
import { byId, element, figure, relativeChange } from "../parts/elements.js";
import { moneyText, plural, rangeText } from "../parts/format.js";
import { rowSums } from "../parts/rows.js";

// With more characters than this, two headlines side by side on a phone would be as small as their labels.
const LONG_HEADLINE = 10;

function partialSentences({ period, calendar }) {
  if (period.end <= calendar.lastFinished) return [];
  const partial = rangeText({ start: Math.max(period.start, calendar.lastFinished + 1), end: period.end });
  return [`Totals include ${partial}, which is partial: it was still arriving when it was read.`];
}

function comparisonSentences({ comparison: { now, before, description, isByTheDay } }) {
  if (!before) return [];
  const other = description ? `${description}, ${rangeText(before)}` : rangeText(before);
  const compared = `Changes compare ${rangeText(now)} with ${other}.`;
  if (!isByTheDay) return [compared];
  const days = `They have ${lengthOf(now)} and ${lengthOf(before)} days, so they are compared by the day.`;
  return [compared, days, `A change in money is for ${plural(lengthOf(now), "day")}.`];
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

function noAppSentences({ apps, period, currency }) {
  const { revenue } = sumOver(apps.filter(isRemainder), period);
  const amount = moneyText(magnitude(revenue), currency);
  if (revenue < 0n) return [`Revenue is AdMob's total, which is ${amount} less than its apps add up to.`];
  return revenue ? [`Revenue includes ${amount} that AdMob attributes to no app.`] : [];
}

function changeLine(measure, compared, { period, comparison, formats }) {
  const moved = comparison.before ? changeIn(measure, compared, comparison) : null;
  if (moved === null) return ["No comparison"];
  const isByTheDay = comparison.isByTheDay && !measure.isRatio;
  const change = [relativeChange(moved, measure === MATCH_RATE ? " pts" : "%"), isByTheDay && " a day,"];
  // If the headline has more days than were compared, the earlier figure beside it would invite the wrong sum.
  if (comparison.now.end < period.end) return [...change, ` over ${plural(lengthOf(comparison.now), "day")}`];
  const earlier = figure(measure.value(compared.before), formats[measure.format]);
  return [...change, " from ", earlier, isByTheDay && ` in ${plural(lengthOf(comparison.before), "day")}`];
}

export function showSummary(view) {
  const { apps, period, comparison, formats } = view;
  const { sums, ...compared } = rowSums((range) => sumOver(apps, range), view);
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
    ...noAppSentences(view),
    ...noAppRemarks(view, period, comparison.before),
    ...(share ? [share.long] : []),
  ].join(" ");
}
