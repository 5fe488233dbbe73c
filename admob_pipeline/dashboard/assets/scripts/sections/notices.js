// What the top of the page says about its data.

import { detailShortfalls, RECENT_DAYS, totalsShortfalls } from "../data/calendar.js";
import { HEALTH, hasAged, isNamedElsewhere, isOverdue, isTouchedBy, pageAge } from "../data/freshness.js";
import { ACCOUNTS, ADMOB_CALENDAR, DATA, OVERDUE_DAY } from "../data/studio.js";
import { byId, element } from "../parts/elements.js";
import { capitalized, dayText, listed, momentText } from "../parts/format.js";

const MOST_ALERTS = 5;

function failureLine(failure) {
  const { cause, step, streams, publisher_ids } = failure;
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
  return [{ text, aside: 'The page knows nothing of later syncs. Run "admob dashboard" for a new one.' }];
}

function alertLines({ isAboutRevenue }) {
  const alerts = HEALTH.alerts.filter((alert) => alert.is_about_revenue === isAboutRevenue);
  const lines = alerts.slice(0, MOST_ALERTS).map(({ message }) => ({ text: message }));
  const more = alerts.length - lines.length;
  return more ? [...lines, { text: `And ${more} more, which "admob status" lists.` }] : lines;
}

/** Those that have something to say, the gravest first. */
function currentNotices() {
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

function noticeBox({ tone, title, lines }) {
  const items = lines.map(({ text, aside }) =>
    element("li", {}, text, aside && " ", aside && element("small", {}, aside)),
  );
  return element("div", { class: `notice ${tone}` }, element("strong", {}, title), element("ul", {}, ...items));
}

export function showNotices() {
  const notices = currentNotices();
  const calm = HEALTH.runs.length
    ? { tone: "good", title: "Data is healthy" }
    : { tone: "", title: "Sync history unknown" };
  const verdict = notices[0] ?? calm;
  byId("verdict").className = `badge ${verdict.tone}`;
  byId("verdict").textContent = verdict.title;
  const ago = element("span", { class: "screen-only" }, `, ${pageAge()} ago`);
  byId("made").replaceChildren(`made ${momentText(HEALTH.checked_at)} UTC`, ago);
  byId("notices").replaceChildren(...notices.map(noticeBox));
}
