// Whether a month is final, in words. The mart `admob__months` says whether, and why not.

import { dayText, momentText } from "../parts/format.js";
import { monthOf } from "./days.js";

/** From the best to the worst. */
const STATUSES = {
  final: { word: "Final", tone: "good" },
  open: { word: "Open", tone: "" },
  provisional: { word: "Provisional", tone: "warn" },
  unconfirmed: { word: "Unconfirmed", tone: "warn" },
  incomplete: { word: "Incomplete", tone: "warn" },
};

export const isFinal = ({ status }) => status === STATUSES.final;

/** Stands in for a month that the mart lacks, since no account has a day in it. */
export function unloadedMonth(first_day) {
  return { first_day, not_final_reason: "days_missing", days_missing: monthOf(first_day).end - first_day + 1 };
}

const notFinal = (status, why) => ({ status, reason: `Not final: ${why}` });

/**
 * The `status` of an account's month, and the `reason`. The mart knows of no day after the account's last sync, so an
 * open month is also incomplete if the account's `lastDay` is before `dueDay`.
 */
export function standingOf({ first_day, not_final_reason, days_missing, can_be_final_at }, { lastDay, dueDay }) {
  if (not_final_reason === null) return { status: STATUSES.final, reason: "Every day was read after AdMob froze it" };
  if (days_missing > 0) {
    return notFinal(STATUSES.incomplete, days_missing === 1 ? "1 day is missing" : `${days_missing} days are missing`);
  }
  if (lastDay < Math.min(monthOf(first_day).end, dueDay)) {
    return notFinal(STATUSES.incomplete, `its history ends on ${dayText(lastDay)}`);
  }
  if (not_final_reason === "month_open") return notFinal(STATUSES.open, "AdMob can still change it");
  if (not_final_reason === "no_receipts") return notFinal(STATUSES.unconfirmed, "report_days has no receipts for it");
  if (not_final_reason === "days_young") {
    return notFinal(STATUSES.provisional, `its last days settle at ${momentText(can_be_final_at)} UTC`);
  }
  return notFinal(STATUSES.provisional, "some days were last read before AdMob froze it");
}

/** A month of several accounts has the status of its worst. */
export function jointStanding(standings) {
  const status = Object.values(STATUSES).findLast((own) => standings.some((standing) => standing.status === own));
  const worst = standings.filter((standing) => standing.status === status);
  return {
    status,
    reason: worst.length < standings.length ? `${worst.length} of ${standings.length} accounts` : "All accounts",
  };
}
