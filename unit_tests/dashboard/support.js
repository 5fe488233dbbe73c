// Builds what the scripts read, in the form in which the Python beside them writes it. Days are written as YYYY-MM-DD.

import { mock } from "node:test";
import { gzipSync } from "node:zlib";

const DAY_MS = 86_400_000;

export const day = (text) => Date.parse(text) / DAY_MS;
export const range = (first, last = first) => ({ start: day(first), end: day(last) });
export const written = ({ start, end }) =>
  [start, end].map((each) => new Date(each * DAY_MS).toISOString().slice(0, 10)).join("..");

export function history(first, last, { partial = [], lacks = [] } = {}) {
  const days = Array.from({ length: day(last) - day(first) + 1 }, (_, index) => day(first) + index);
  return { days: days.filter((each) => !lacks.map(day).includes(each)), partial_days: partial.map(day) };
}

export function account(publisher_id, totals, { currency = "USD", detail = totals } = {}) {
  return { publisher_id, currency, first_day: totals.days[0], totals, detail };
}

/** `measures` has a list for each measure, with a value for each day from `first` on. */
export function series(member, first, measures, { app = member, currency = "USD" } = {}) {
  const [values] = Object.values(measures);
  return {
    member,
    app,
    currency,
    labels: {},
    steps: values.map((_, index) => (index ? 1 : day(first))).join(),
    measures: Object.fromEntries(Object.entries(measures).map(([name, own]) => [name, own.join()])),
  };
}

/** Call it once in a file, and then import the modules that read the page. The clock stops when the page was made. */
export function givenPage({ health, ...data }) {
  const checked_at = "2027-01-02T06:00:00Z";
  const page = {
    ...{ app_names: [], apps: [], anomalies: [], customers: [], profit: [] },
    ...data,
    health: { checked_at, max_age_hours: 6, alerts: [], failures: [], freshness: [], runs: [], ...health },
  };
  globalThis.document = { getElementById: () => ({ textContent: gzipSync(JSON.stringify(page)).toString("base64") }) };
  mock.method(Date, "now", () => Date.parse(checked_at));
}
