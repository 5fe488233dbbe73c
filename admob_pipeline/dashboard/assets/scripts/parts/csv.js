// A table as a file for a spreadsheet: every row, no total, and amounts to the micro.
//
// A table's `contents` say what it holds: any of `account`, `app`, `period`, `comparison` and `currency`, as in a view.
// They go into the file's name, and into each of its rows.

import { isoDate } from "../data/days.js";
import { appName } from "../data/studio.js";
import { element } from "./elements.js";
import { slug } from "./format.js";

const LONGEST_APP_NAME = 40;

/** The `contents` of a table that follows all of the view's filters. */
export function contentsOf({ owner, app, period, currency }) {
  return { account: owner, app, period, currency };
}

function contentsColumns({ account = null, app = null, period, comparison, currency }) {
  const datesOf = ({ start, end }) => `${isoDate(start)} to ${isoDate(end)}`;
  const texts = {
    "For account": account ?? "All accounts",
    "For app": app === null ? "All apps" : appName(app),
    From: period && isoDate(period.start),
    To: period && isoDate(period.end),
    "Change over": comparison?.now && datesOf(comparison.now),
    "Change against": comparison?.before && datesOf(comparison.before),
    Currency: currency,
  };
  return Object.entries(texts)
    .filter(([, text]) => text !== undefined)
    .map(([title, text]) => ({ title, isWords: true, value: () => text }));
}

/** Such as admob_countries_pub-1_pebble-quest-ios-42_USD_2026-12-01_2026-12-30.csv, where 42 ends the app's id. */
function fileName(id, { account = null, app = null, period, currency }) {
  const appPart = app && slug(`${appName(app).slice(0, LONGEST_APP_NAME)} ${app.split("~").at(-1)}`);
  const dates = period ? [isoDate(period.start), isoDate(period.end)] : [];
  const parts = ["admob", id, account ?? "all-accounts", appPart ?? "all-apps", currency, ...dates];
  return `${parts.filter(Boolean).join("_")}.csv`;
}

/** A spreadsheet runs a cell that starts like a formula, even in quotes. After an apostrophe it is text. */
function quoted(text) {
  const safe = /^\s*[=+\-@]|^[\t\r\n]/.test(text) ? `'${text}` : text;
  return `"${safe.replaceAll('"', '""')}"`;
}

function csvOf({ noun, columns, rows, contents }, total) {
  const records = rows.flatMap((row) => row.parts ?? row);
  const nameColumns = Object.entries({ [noun]: "title", Detail: "detail", ID: "id" })
    .filter(([, key]) => records.some((row) => row[key]))
    .map(([title, key]) => ({ title, isWords: true, value: (row) => row[key] }));
  const fields = [...nameColumns, ...contentsColumns(contents), ...columns.filter((column) => column.value)];
  const cell = ({ value, isWords }, row) => (isWords ? quoted(value(row) || "") : (value(row, total) ?? ""));
  const lines = [
    fields.map(({ title }) => quoted(title)),
    ...records.map((row) => fields.map((field) => cell(field, row))),
  ];
  return lines.map((cells) => `${cells.join(",")}\r\n`).join("");
}

export function downloadCsv(id, table, total) {
  // Without the byte order mark, Excel doesn't read the file as UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", csvOf(table, total)], { type: "text/csv" }));
  element("a", { href, download: fileName(id, table.contents) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
