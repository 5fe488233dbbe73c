// Google Ads' accounts, which it calls customers: their names, their days and their currencies.

import { currencyName, dayText, listed } from "../parts/format.js";
import { RECENT_DAYS } from "./calendar.js";
import { distinct } from "./lists.js";
import { ADMOB_CALENDAR, DATA, OVERDUE_DAY } from "./studio.js";

export const CUSTOMERS = new Map(DATA.customers.map((customer) => [customer.id, customer]));

/** Google Ads lets accounts share a name, so the id always goes with it, as that console writes it. */
export function customerName(id) {
  return [CUSTOMERS.get(id)?.title, id?.replace(/^(\d{3})(\d{3})(\d{4})$/, "$1-$2-$3")].filter(Boolean).join(" ");
}

/** Google Ads sends no row for a day without traffic, so this says where the data begins or ends, and not why. */
export function historyWarnings(customers, period) {
  const latest = Math.max(...customers.map(({ last_day }) => last_day));
  // One that stopped long before the others was closed, and is no news.
  const current = customers.filter(({ last_day }) => last_day >= Math.min(period.start, latest) - RECENT_DAYS);
  const due = Math.min(period.end, Math.max(ADMOB_CALENDAR.lastFinished, OVERDUE_DAY));
  const warnings = [];
  for (const { id, first_day, last_day } of current) {
    const whose = CUSTOMERS.size > 1 ? `Google Ads data of ${customerName(id)}` : "Google Ads data";
    if (first_day > period.start) warnings.push(`${whose} begins on ${dayText(first_day)}.`);
    if (last_day < due) warnings.push(`${whose} ends on ${dayText(last_day)}.`);
  }
  return warnings;
}

export function otherCurrencyNotes(allSeries, shown) {
  const others = distinct(allSeries.map(({ currency }) => currency)).filter((currency) => currency !== shown);
  if (!others.length) return [];
  return [`Pick ${listed(others.map(currencyName), "disjunction")} above to see the amounts in that currency.`];
}
