// Works out from the address what to show.

import { currencyName, formatsFor, listed, moneyText, rangeText, slug } from "../parts/format.js";
import { calendarOf } from "./calendar.js";
import { comparisonFor, defaultBaseline, namedBaseline } from "./comparison.js";
import { dayOf, isWithin, overlapOf } from "./days.js";
import { distinct } from "./lists.js";
import { HEADLINES, magnitude, REVENUE } from "./measures.js";
import { calendarPeriods, customPeriod, DEFAULT_PERIOD, recentPeriods } from "./period.js";
import { isRemainder, sumOver } from "./series.js";
import {
  ACCOUNTS,
  ADMOB_CALENDAR,
  APPS,
  accountOf,
  CURRENCIES,
  DATA,
  isOfAccount,
  lastDueDay,
  PAGE_DAYS,
} from "./studio.js";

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

/** What keeps a range of dates from being one, or null. */
function mistakeIn({ start, end }) {
  const lacking = [Number.isNaN(start) && "a From date", Number.isNaN(end) && "a To date"].filter(Boolean);
  if (lacking.length) return `Pick ${listed(lacking)}.`;
  return start > end ? "Pick a From date on or before the To date." : null;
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
  const periods = {
    Recent: recentPeriods(PAGE_DAYS, Math.max(lastDueDay(calendar), calendar.start)),
    ...calendarPeriods(PAGE_DAYS, asked.get("period")),
  };
  const custom = customPeriod(asked.get("from"), asked.get("to"));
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
    mistake: mistakeIn(picked),
    dates,
    span,
    chartRange,
    day: isSelected ? askedDay : null,
    period: isSelected ? overlapOf(selection, calendar) : span,
    googleAdsPeriod: isSelected ? selection : dates,
  };
}

/** The figures are compared as a whole period or as the selected day. The chart always shows the whole period. */
function comparisonsOf(chosen, { picked, span, day }, calendar) {
  const period = day === null ? picked : { start: day, end: day, place: day - span.start };
  const baseline = chosen ?? defaultBaseline(period);
  const chartBaseline = chosen ?? defaultBaseline(picked);
  return {
    baseline,
    comparison: comparisonFor(period, baseline, calendar),
    detailComparison: comparisonFor(period, baseline, calendar, "detail"),
    chartComparison: { ...comparisonFor(picked, chartBaseline, calendar), title: chartBaseline.title },
  };
}

/** `asked` is the address, as URLSearchParams. `ignored` names what it asks for and the page lacks. */
export function viewOf(asked) {
  const scope = scopeOf(asked);
  const { app, account, currency, calendar } = scope;
  const days = daysInView(asked, calendar);
  const baseline = namedBaseline(asked.get("against"));
  const hasRevenue = scope.hasAccounts && days.span !== null && days.period !== null;
  const taken = { app, account, currency, period: days.picked.id };
  const ignored = Object.keys(taken).filter((key) => asked.has(key) && asked.get(key) !== taken[key]);
  return {
    ...scope,
    ...days,
    ...(hasRevenue ? comparisonsOf(baseline, days, calendar) : { comparison: {} }),
    hasRevenue,
    ignored: asked.has("against") && !baseline ? [...ignored, "comparison"] : ignored,
    measure: HEADLINES.find(({ title }) => slug(title) === asked.get("chart")) ?? REVENUE,
    formats: formatsFor(currency),
    apps: scope.select(DATA.apps),
    anomalies: scope.select(DATA.anomalies),
  };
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

/** The remainders of the accounts in view. They belong to no app, so they are the same whichever is picked. */
export function remaindersIn(allSeries, { owner, isInCurrency }) {
  return allSeries.filter((series) => isRemainder(series) && isInCurrency(series) && isOfAccount(series, owner));
}

/** While one app is picked: a sentence for each range in which its account's total isn't the sum of its apps. */
export function noAppRemarks(view, ...ranges) {
  if (view.app === null) return [];
  return ranges.filter(Boolean).flatMap((range) => {
    const { revenue } = sumOver(remaindersIn(DATA.apps, view), range);
    if (!revenue) return [];
    const amount = moneyText(magnitude(revenue), view.currency);
    const fact =
      revenue > 0n
        ? `the account also has ${amount} that AdMob attributes to no app, which may be this app's`
        : `the account's apps add up to ${amount} more than its total, so this app's revenue may be too high`;
    return [`For ${rangeText(range)}, ${fact}.`];
  });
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
