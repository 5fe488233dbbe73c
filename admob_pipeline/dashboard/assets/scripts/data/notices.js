// What is wrong with the page's data. A notice has a `tone`, a `title` and `lines`.
// A line has a `text`, and perhaps an `aside` or a `link`.

import { capitalized, dayText, listed, momentText } from "../parts/format.js";
import { detailShortfalls, RECENT_DAYS, totalsShortfalls } from "./calendar.js";
import { isoDate } from "./days.js";
import { HEALTH, hasAged, isNamedElsewhere, isOverdue, isTouchedBy, pageAge } from "./freshness.js";
import { DEFAULT_PERIOD } from "./period.js";
import { ACCOUNTS, ADMOB_CALENDAR, DATA, OVERDUE_DAY } from "./studio.js";

function failureLine(failure) {
  const { step, streams, publisher_ids, days } = failure;
  const cause = days ? `${days}: ${failure.cause}` : failure.cause;
  if (step === "marts") return { text: "The figures on this page may be behind or wrong.", aside: cause };
  if (isNamedElsewhere(failure)) return { text: cause };
  const touched = HEALTH.freshness.filter((row) => row.synced_at && isTouchedBy(failure, row));
  const [oldest] = touched.map((row) => row.synced_at).sort();
  const what = step === "Google Ads" ? "Google Ads data" : listed(streams) || "every stream";
  const whose = publisher_ids.length ? ` of ${listed(publisher_ids)}` : "";
  const since = oldest ? `, last read ${momentText(oldest)} UTC` : "";
  return { text: `Behind: ${what}${whose}${since}.`, aside: cause };
}

function isRetired({ publisher_id }) {
  const own = HEALTH.freshness.filter((row) => row.publisher_id === publisher_id);
  return HEALTH.runs.length > 0 && own.length > 0 && own.every(({ state }) => state === "not_synced");
}

/** Data that stops short of the rest. An account that is no longer synced is meant to. */
function behindLines() {
  const { end, lastFinished } = ADMOB_CALENDAR;
  const start = lastFinished - RECENT_DAYS + 1;
  const accounts = ACCOUNTS.filter((account) => account.totals.last >= start && !isRetired(account));
  const clauses = [
    ...totalsShortfalls({ start, end: lastFinished }, accounts),
    ...detailShortfalls({ start, end }, accounts, { sinceItBegan: true }),
  ];
  if (end < OVERDUE_DAY) clauses.unshift(`AdMob data ends on ${dayText(end)}`);
  const googleAdsEnd = Math.max(...DATA.customers.map(({ last_day }) => last_day));
  if (DATA.customers.length && googleAdsEnd < lastFinished)
    clauses.push(`Google Ads data ends on ${dayText(googleAdsEnd)}`);
  return clauses.map((clause) => ({ text: `${capitalized(clause)}.` }));
}

function ageLines() {
  if (!hasAged()) return [];
  const text = `Its data is older than the ${HEALTH.max_age_hours} hours that the schedule allows.`;
  return [{ text, aside: "The page knows nothing of later syncs. They show only in a page that is made after them." }];
}

/** The changes to the address that show the day of an alert about revenue. */
function linkTo({ on_day, account, app }) {
  if (on_day === null) return undefined;
  const link = { period: DEFAULT_PERIOD, from: null, to: null, account, app };
  if (account !== null) return { ...link, day: isoDate(on_day), currency: null };
  // A shared fall keeps the currency in view, whose accounts may not have finished the fall's last day.
  return { ...link, day: isoDate(Math.min(on_day, ADMOB_CALENDAR.lastFinished)) };
}

function alertLines({ isAboutRevenue }) {
  const alerts = HEALTH.alerts.filter((alert) => alert.is_about_revenue === isAboutRevenue);
  return alerts.map((alert) => ({ text: alert.text, link: linkTo(alert) }));
}

/** Those that have something to say, the gravest first. */
export function currentNotices() {
  const lastEnded = HEALTH.runs.find(({ status }) => status !== "running");
  const failureTitle = lastEnded?.status === "failed" ? "The last sync failed" : "An earlier sync failed";
  const ageTitle = isOverdue(HEALTH.checked_at) ? `This page is ${pageAge()} old` : "A newer sync is due";
  return [
    { tone: "bad", title: failureTitle, lines: HEALTH.failures.map(failureLine) },
    { tone: "warn", title: ageTitle, lines: ageLines() },
    { tone: "bad", title: "Data needs attention", lines: alertLines({ isAboutRevenue: false }) },
    { tone: "warn", title: "Some data is behind", lines: behindLines() },
    { tone: "warn", title: "Revenue needs attention", lines: alertLines({ isAboutRevenue: true }) },
  ].filter(({ lines }) => lines.length);
}
