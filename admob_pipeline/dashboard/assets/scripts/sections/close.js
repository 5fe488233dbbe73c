// The monthly close: each month's revenue, and whether it is final.

import { shortfalls } from "../data/calendar.js";
import { daysOf, monthOf } from "../data/days.js";
import { groupBy } from "../data/lists.js";
import { ECPM, IMPRESSIONS, moneyMeasure, REVENUE } from "../data/measures.js";
import { monthPeriod } from "../data/period.js";
import { addUp } from "../data/series.js";
import { ACCOUNTS, ADMOB_CALENDAR, DATA, OVERDUE_DAY } from "../data/studio.js";
import { shareOfApps } from "../data/view.js";
import { measureColumn, wordsColumn } from "../parts/columns.js";
import { contentsOf } from "../parts/csv.js";
import { badge, element } from "../parts/elements.js";
import { listed, momentText } from "../parts/format.js";
import { UNATTRIBUTED_NOTE } from "../parts/rows.js";
import { showTable } from "../parts/table.js";

/** From the best to the worst. A month of several accounts has the status of its worst. */
const STATUSES = {
  final: { word: "Final", tone: "good" },
  open: { word: "Open", tone: "" },
  provisional: { word: "Provisional", tone: "warn" },
  unconfirmed: { word: "Unconfirmed", tone: "warn" },
  incomplete: { word: "Incomplete", tone: "warn" },
};

const notFinal = (status, why) => ({ status, reason: `Not final: ${why}` });
const missing = (count) => (count === 1 ? "1 day is missing" : `${count} days are missing`);

/** The days of the month that an account should have by now, and lacks. */
function missingDays(month, { totals }) {
  const due = { start: month.start, end: Math.min(month.end, Math.max(ADMOB_CALENDAR.lastFinished, OVERDUE_DAY)) };
  return daysOf(due).filter((day) => !totals.loaded.has(day));
}

function openStanding(month, account) {
  const days = missingDays(month, account);
  if (!days.length) return notFinal(STATUSES.open, "AdMob can still change it");
  const [why] = shortfalls([{ ...account.totals, owner: null }], () => [days.at(-1)]);
  return notFinal(STATUSES.incomplete, `${missing(days.length)}, as ${why}`);
}

/** An account's month, from any of its rows in admob__monthly_close. */
function standingOf(row, account) {
  const { is_final, is_open, not_final_reason, days_read, days_in_month, first_day } = row;
  if (is_final) return { status: STATUSES.final, reason: "Every day was read after AdMob froze it" };
  if (is_open) return openStanding(monthOf(first_day), account);
  if (days_read < days_in_month) {
    return notFinal(STATUSES.incomplete, missing(days_in_month - days_read));
  }
  if (not_final_reason === "no_receipts") return notFinal(STATUSES.unconfirmed, "report_days has no receipts for it");
  if (not_final_reason === "days_young") {
    return notFinal(STATUSES.provisional, `its last days settle at ${momentText(row.can_be_final_at)} UTC`);
  }
  return notFinal(STATUSES.provisional, "some days were last read before AdMob froze it");
}

/** An account with no row in the month either earned nothing, or hasn't been read that far. */
function jointStanding(parts, month, accounts) {
  const unread = accounts
    .filter(({ totals }) => totals.last < month.start)
    .map(({ publisher_id }) => publisher_id)
    .filter((id) => !parts.some((part) => part.detail === id));
  if (unread.length) return notFinal(STATUSES.incomplete, `nothing was read of ${listed(unread)}`);
  const status = Object.values(STATUSES).findLast((own) => parts.some((part) => part.status === own));
  const worst = parts.filter((part) => part.status === status);
  return {
    status,
    reason: worst.length < parts.length ? `${worst.length} of ${parts.length} accounts` : "All accounts",
  };
}

/** `rows` are those of one account's month, one for each app. */
function accountSums(rows, { app }) {
  const sums = addUp(rows.map(({ revenue, impressions }) => ({ revenue, impressions })));
  if (app === null) sums.unattributed = BigInt(rows[0].month_unattributed);
  return sums;
}

function monthRow(rows, view) {
  const { accounts } = view.calendar;
  const month = monthPeriod(rows[0].first_day);
  const parts = [...groupBy(rows, (row) => row.publisher_id)].map(([publisher_id, own]) => ({
    title: month.title,
    detail: publisher_id,
    sums: accountSums(own, view),
    ...standingOf(
      own[0],
      ACCOUNTS.find((account) => account.publisher_id === publisher_id),
    ),
  }));
  const whole = { ...parts[0], detail: null, order: month.id };
  if (accounts.length === 1) return whole;
  return { ...whole, parts, sums: addUp(parts.map(({ sums }) => sums)), ...jointStanding(parts, month, accounts) };
}

export function showClose(view) {
  const months = groupBy(view.select(DATA.close), (row) => row.first_day);
  const rows = [...months.values()].map((own) => monthRow(own, view));
  const period = { start: Math.min(...months.keys()), end: monthOf(Math.max(...months.keys())).end };
  const hasUnattributed = rows.some(({ sums }) => sums.unattributed);
  const measures = [
    REVENUE,
    ...(hasUnattributed ? [moneyMeasure("Unattributed", "unattributed")] : []),
    IMPRESSIONS,
    ECPM,
  ];
  const statusCell = ({ status, reason }) =>
    element("span", { class: "status" }, badge(status.word, status.tone), " ", reason);
  showTable("close", {
    noun: "Month",
    columns: [
      { ...wordsColumn("Status", ({ status }) => status.word, statusCell), isWide: true },
      { title: "Reason", isWords: true, value: ({ reason }) => reason },
      ...measures.map((measure) => measureColumn(measure, view.formats)),
    ],
    rows,
    order: "-month",
    printsAll: true,
    total: { detail: shareOfApps(view)?.short },
    contents: { ...contentsOf(view), period },
    notes: [
      "Every month, whatever the period. Estimated earnings, before Google's month-end deductions.",
      ...(hasUnattributed ? [`${UNATTRIBUTED_NOTE} It is part of Revenue.`] : []),
    ],
  });
}
