// The page's data, and the accounts and apps that it names.

import { calendarOf, historyOf } from "./calendar.js";
import { DAY_MS } from "./days.js";
import { distinct } from "./lists.js";

/** page.py wrote it as JSON, compressed, in Base64. */
function readData() {
  const text = atob(document.getElementById("data").textContent);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index += 1) bytes[index] = text.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

export const DATA = await readData();

export const ACCOUNTS = DATA.accounts.map((account) => {
  const owner = DATA.accounts.length > 1 ? account.publisher_id : null;
  return {
    ...account,
    totals: historyOf(account.totals, "history", owner),
    detail: historyOf(account.detail, "detail", owner),
  };
});
export const ADMOB_CALENDAR = calendarOf(ACCOUNTS);

/** From the first day of either source to the last. Google Ads often reaches further back than AdMob. */
export const PAGE_DAYS = {
  start: Math.min(ADMOB_CALENDAR.start, ...DATA.customers.map(({ first_day }) => first_day)),
  end: Math.max(ADMOB_CALENDAR.end, ...DATA.customers.map(({ last_day }) => last_day)),
};

/** The day that a view's accounts should have finished. If they fell behind, it is the one that the others have. */
export function lastDueDay(calendar) {
  return calendar.end < ADMOB_CALENDAR.lastFinished ? ADMOB_CALENDAR.lastFinished : calendar.lastFinished;
}

/** Data that ends before this day is late. It allows one day for time zones behind UTC, and one for a daily sync. */
export const OVERDUE_DAY = Math.floor(Date.parse(DATA.health.checked_at) / DAY_MS) - 2;

export const CURRENCIES = distinct([...ACCOUNTS, ...DATA.profit, ...DATA.customers].map(({ currency }) => currency));

export const APPS = new Map(DATA.app_names.map(({ app, ...names }) => [app, names]));

/** A row's `app` is an app's id. Where the row has no app, or stands for a whole account, it is the account's id. */
export const accountOf = (app) => APPS.get(app)?.publisher_id ?? app;
export const isOfAccount = ({ app }, account) => account === null || accountOf(app) === account;

/** As the `title`, `detail` and `id` of a table's row. */
export function describeApp(app) {
  const { title = "Unknown app", detail } = APPS.get(app) ?? { detail: app };
  return { title, detail, id: app };
}

/** For a sentence. */
export function appName(app) {
  const { title = app, detail } = APPS.get(app) ?? {};
  return detail ? `${title} (${detail})` : title;
}
