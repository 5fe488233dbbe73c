// The controls show the view, and write the reader's changes to the address.

import { go, selectDay } from "../data/address.js";
import { BASELINES } from "../data/comparison.js";
import { isoDate } from "../data/days.js";
import { distinct, groupBy } from "../data/lists.js";
import { HEADLINES } from "../data/measures.js";
import { CUSTOM, calendarPeriods } from "../data/period.js";
import { ACCOUNTS, APPS, appName, CURRENCIES, DATA, isOfAccount, PAGE_DAYS } from "../data/studio.js";
import { byId, element } from "../parts/elements.js";
import { COLLATOR, currencyName, dayText, listed, SHORT_WEEKDAY, slug } from "../parts/format.js";

function offer(id, options, value) {
  byId(id).replaceChildren(...options);
  byId(id).value = value;
}

const optionOf = ({ id, title }) => new Option(title, id);
const groupsOf = (periods) =>
  Object.entries(periods).map(([label, own]) => element("optgroup", { label }, ...own.map(optionOf)));

function showDate(id, day) {
  const text = Number.isNaN(day) ? "" : isoDate(day);
  // Setting a date field while the reader types in it would lose the digits so far.
  if (byId(id).value !== text) byId(id).value = text;
}

function showPeriod({ periods, picked, dates, day }) {
  offer("period", [...groupsOf(periods), new Option("Custom range", CUSTOM)], picked.id);
  const shown = picked.id === CUSTOM ? picked : (dates ?? picked);
  showDate("from", shown.start);
  showDate("to", shown.end);
  byId("day").hidden = day === null;
  if (day !== null) byId("day-name").textContent = dayText(day, SHORT_WEEKDAY);
}

function showBaseline({ baseline, span, chartComparison }) {
  const periods = groupsOf(calendarPeriods(PAGE_DAYS, baseline.id));
  offer("against", [...BASELINES.map(optionOf), new Option("Chosen days", CUSTOM), ...periods], baseline.id);
  byId("against-days").hidden = baseline.id !== CUSTOM;
  // Out of sight, the fields hold the days that they will first offer.
  const { start, end } = baseline.chosen ?? chartComparison.before ?? BASELINES[0].locate(span);
  showDate("against-from", start);
  showDate("against-to", end);
}

function showApps({ app, account, isInCurrency }) {
  const earners = DATA.apps.filter((series) => isInCurrency(series) && isOfAccount(series, account));
  const ids = distinct([app, ...earners.map((series) => series.app)]).filter((id) => APPS.has(id));
  const options = ids.map((id) => new Option(appName(id), id)).sort((a, b) => COLLATOR.compare(a.text, b.text));
  offer("app", [new Option("All apps", ""), ...options], app ?? "");
}

function errorText({ mistake, ignored }) {
  if (mistake) return mistake;
  return ignored.length ? `This page doesn't have the ${listed(ignored)} that the link names.` : "";
}

export function showControls(view) {
  showPeriod(view);
  if (view.hasRevenue) showBaseline(view);
  showApps(view);
  byId("account").value = view.account ?? "";
  byId("currency").value = view.currency;
  byId("metrics").querySelector(`[value="${slug(view.measure.title)}"]`).checked = true;
  byId("filter-error").textContent = errorText(view);
}

/** The choices that are the same in every view. */
function fillControls() {
  const accounts = [...groupBy(ACCOUNTS, (account) => account.publisher_id)].map(([id, own]) => {
    const currencies = own.map(({ currency }) => currencyName(currency)).join(", ");
    return new Option(CURRENCIES.length > 1 ? `${id} (${currencies})` : id, id);
  });
  byId("account").append(new Option("All accounts", ""), ...accounts);
  byId("account").parentElement.hidden = accounts.length < 2;
  byId("currency").append(...CURRENCIES.map((code) => new Option(currencyName(code), code)));
  byId("currency").parentElement.hidden = CURRENCIES.length < 2;
  for (const id of ["from", "to", "against-from", "against-to"]) {
    byId(id).min = isoDate(PAGE_DAYS.start);
    byId(id).max = isoDate(PAGE_DAYS.end);
  }
  const radio = (title) => element("input", { type: "radio", name: "metric", value: slug(title) });
  byId("metrics").append(...HEADLINES.map(({ title }) => element("label", {}, radio(title), title)));
}

export function setUpControls() {
  fillControls();
  const chosen = (id) => byId(id).value;
  const onChange = (id, act) => byId(id).addEventListener("change", (event) => act(event.target.value));
  const customRange = () => ({ period: CUSTOM, from: chosen("from"), to: chosen("to"), day: null });
  const chosenDays = () => `${chosen("against-from")}..${chosen("against-to")}`;

  onChange("period", (period) => go(period === CUSTOM ? customRange() : { period, from: null, to: null, day: null }));
  // Each digit of a typed date is a change, and Back shouldn't have to undo them one by one.
  for (const id of ["from", "to"]) onChange(id, () => go(customRange(), { replace: chosen("period") === CUSTOM }));
  onChange("against", (against) => go({ against: against === CUSTOM ? chosenDays() : against }));
  for (const id of ["against-from", "against-to"]) onChange(id, () => go({ against: chosenDays() }, { replace: true }));
  onChange("account", (account) => {
    go({ account: account || null, app: null, currency: account ? null : chosen("currency") });
  });
  onChange("app", (app) => go({ app: app || null, currency: CURRENCIES.length > 1 ? chosen("currency") : null }));
  onChange("currency", (currency) => go({ currency, account: null, app: null }));
  onChange("metrics", (chart) => go({ chart }));
  byId("day").addEventListener("click", () => selectDay(null));
  byId("filters").addEventListener("submit", (event) => event.preventDefault());
}
