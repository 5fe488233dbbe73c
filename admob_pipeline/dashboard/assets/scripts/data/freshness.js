// How old the data is, by the reader's clock and not by the one that made the page, and what each failure left behind.

import { plural } from "../parts/format.js";
import { DATA } from "./studio.js";

const HOUR_MS = 3_600_000;
export const HEALTH = DATA.health;

export const isOverdue = (moment) => Date.now() - Date.parse(moment) > HEALTH.max_age_hours * HOUR_MS;
const hasGoneStale = ({ state, synced_at }) => state === "fresh" && isOverdue(synced_at);
export const hasAged = () => isOverdue(HEALTH.checked_at) || HEALTH.freshness.some(hasGoneStale);

export function pageAge() {
  const hours = Math.floor((Date.now() - Date.parse(HEALTH.checked_at)) / HOUR_MS);
  if (hours < 1) return "under an hour";
  return hours < 48 ? plural(hours, "hour") : plural(Math.floor(hours / 24), "day");
}

/** A dead login can't say which account it read. If any was lost with it, another failure names that account. */
export function isNamedElsewhere({ step, publisher_ids }) {
  return !publisher_ids.length && HEALTH.failures.some((other) => other.step === step && other.publisher_ids.length);
}

/** Whether the failure kept this row of freshness from being read. One that names no stream or account touches all. */
export function isTouchedBy(failure, { stream, publisher_id }) {
  const { step, streams, publisher_ids } = failure;
  if (step === "marts" || isNamedElsewhere(failure)) return false;
  if (stream === "google_ads") return step === "Google Ads" || step === "sync";
  const includes = (names, name) => !names.length || names.includes(name);
  return step !== "Google Ads" && includes(streams, stream) && includes(publisher_ids, publisher_id);
}

/** A stream whose last sync failed isn't fresh, however recent its data is. */
export function stateOf(row) {
  if (row.state !== "not_synced" && HEALTH.failures.some((failure) => isTouchedBy(failure, row))) return "failed";
  return hasGoneStale(row) ? "stale" : row.state;
}
