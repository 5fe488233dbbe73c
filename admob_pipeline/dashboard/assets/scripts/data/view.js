// Works out from the address what to show.

import { currencyName, formatsFor, listed, slug } from "../parts/format.js";
import { calendarOf } from "./calendar.js";
import { baselineOf, comparisonFor } from "./comparison.js";
import { dayOf, isWithin, overlapOf } from "./days.js";
import { distinct } from "./lists.js";
import { HEADLINES, REVENUE } from "./measures.js";
import { DEFAULT_PERIOD, periodsOf } from "./period.js";
import { ACCOUNTS, ADMOB_CALENDAR, APPS, accountOf, CURRENCIES, DATA, isOfAccount, PAGE_DAYS } from "./studio.js";

/** The app decides the account and the currency, where the address leaves them open. */
function scopeOf(asked) {
  const known = (key, values) => (values.includes(asked.get(key)) ? asked.get(key) : null);
  const app = known("app", [...APPS.keys()]);
  const accountIds = app === null ? ACCOUNTS.map(({ publisher_id }) => publisher_id) : [accountOf(app)];
  const account = known("account", accountIds);
  const owner = app === null ? account : accountOf(app);
  const candidates = ACCOUNTS.filter(({ publisher_id }) => owner === null || publisher_id === owner);
  const currencies = owner !== null && candidates.length ? candidates.map((own) => own.currency) : CURRENCIES;
  const currency = known("currency", currencies) ?? currencies[0];
  const accounts = candidates.filter((candidate) => candidate.currency === currency);
  // A currency that only Google Ads uses has no AdMob account.
  const hasAccounts = accounts.length > 0;

  const isInCurrency = (row) => row.currency === currency;
  const isInScope = (row) => (app === null ? isOfAccount(row, account) : row.app === app);
  return {
    app,
    account,
    owner,
    currency,
    hasAccounts,
    // Whether the view has all that earns in its currency, as it does for an account that is alone in it.
    hasAllOfCurrency: app === null && accounts.length === ACCOUNTS.filter(isInCurrency).length,
    calendar: hasAccounts ? calendarOf(accounts) : ADMOB_CALENDAR,
    isInCurrency,
    isInScope,
    select: (rows) => rows.filter((row) => isInCurrency(row) && isInScope(row)),
  };
}

/**
 * - `picked` is the period as the reader chose it, and `dates` is its part for which either source has data.
 * - `span` is its part within the history of the accounts in view, and `chartRange` adds the partial days after that.
 * - `period` is what AdMob's figures are of: the span, or the selected `day`.
 * - `googleAdsPeriod` is the same for Google Ads, whose history doesn't depend on AdMob's.
 *
 * A range that has no days is null.
 */
function daysInView(asked, calendar) {
  const periods = periodsOf(calendar, asked.get("period"));
  const custom = { id: "custom", start: dayOf(asked.get("from")), end: dayOf(asked.get("to")) };
  const offered = new Map([...Object.values(periods).flat(), custom].map((period) => [period.id, period]));
  const picked = offered.get(asked.get("period")) ?? offered.get(DEFAULT_PERIOD);
  const dates = overlapOf(picked, PAGE_DAYS);
  const span = overlapOf(picked, calendar);
  const chartRange = span?.end === calendar.lastFinished ? { start: span.start, end: calendar.end } : span;

  const askedDay = dayOf(asked.get("day"));
  const isSelected = [dates, chartRange].some((range) => range && isWithin(askedDay, range));
  const selection = { start: askedDay, end: askedDay };
  return {
    periods,
    picked,
    isValid: picked.start <= picked.end,
    dates,
    span,
    chartRange,
    day: isSelected ? askedDay : null,
    period: isSelected ? overlapOf(selection, calendar) : span,
    googleAdsPeriod: isSelected ? selection : dates,
  };
}

/** `ignored` names what the address asks for and the page lacks. */
export function viewOf(asked) {
  const scope = scopeOf(asked);
  const { app, account, currency, calendar } = scope;
  const days = daysInView(asked, calendar);
  const baseline = baselineOf(asked.get("against"), days.span);
  const hasRevenue = scope.hasAccounts && days.span !== null && days.period !== null;
  const taken = { app, account, currency, period: days.picked.id };
  return {
    ...scope,
    ...days,
    baseline,
    hasRevenue,
    comparison: hasRevenue ? comparisonFor(days.period, { calendar, baseline }) : {},
    ignored: Object.keys(taken).filter((key) => asked.has(key) && asked.get(key) !== taken[key]),
    measure: HEADLINES.find(({ title }) => slug(title) === asked.get("chart")) ?? REVENUE,
    formats: formatsFor(currency),
    apps: scope.select(DATA.apps),
    anomalies: scope.select(DATA.anomalies),
  };
}

/** The options that make an `admob` command answer for the view's app or account. */
export function commandOptions({ app, account }) {
  if (app !== null) return ` --app ${app}`;
  return account === null ? "" : ` --account ${account}`;
}

/** Whether an answer that was worked out for an `app`, an account, or all (null) is about just what is in view. */
export function isAboutView(answer, view) {
  return answer.app === (view.app ?? view.account) || (answer.app === null && view.hasAllOfCurrency);
}

/** Without the notes that are only about accounts which aren't in view. */
export function notesInView(notes, { calendar }) {
  const names = (text, accounts) => accounts.some(({ publisher_id }) => text.includes(publisher_id));
  return notes.filter((text) => !names(text, ACCOUNTS) || names(text, calendar.accounts));
}

/** Says so, in a `short` and a `long` form, if "All apps" leaves some out because they earn in another currency. */
export function shareOfApps({ app, account, currency }) {
  const all = DATA.apps.filter((series) => APPS.has(series.app) && isOfAccount(series, account));
  const elsewhere = distinct(all.map((series) => series.currency)).filter((other) => other !== currency);
  if (app !== null || !elsewhere.length) return null;
  const shown = all.filter((series) => series.currency === currency);
  const short = `${shown.length} of ${distinct(all.map((series) => series.app)).length} apps`;
  const others = listed(elsewhere.map(currencyName));
  return { short, long: `This is ${short}: the others earn in ${others}, and currencies are never added.` };
}
