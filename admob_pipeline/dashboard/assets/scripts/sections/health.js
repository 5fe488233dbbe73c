// The facts behind the verdict at the top. They are about the whole warehouse, whatever is picked.

import { HEALTH, hasAged, stateOf } from "../data/freshness.js";
import { ACCOUNTS, describeApp } from "../data/studio.js";
import { figureColumn, wordsColumn } from "../parts/columns.js";
import { badge, byId, element } from "../parts/elements.js";
import { momentText, NOTHING, numberFormat, places, plural, sentenceCase } from "../parts/format.js";
import { showTable } from "../parts/table.js";
import { showNotices } from "./notices.js";

const TONES = { fresh: "good", succeeded: "good", running: "warn", stale: "bad", failed: "bad" };

const stateColumn = (title, state) =>
  wordsColumn(title, state, (row) => badge(sentenceCase(state(row)), TONES[state(row)]));
const plainColumn = (title, name, decimals) =>
  figureColumn(title, (row) => row[name] ?? null, numberFormat(places(decimals)));
const showList = (id, table) => showTable(id, { order: null, total: null, printsAll: true, contents: {}, ...table });
const checkLine = (text, word, tone) => element("p", {}, word && badge(word, tone), " ", text);

function reconciliationLines({ settled_days = 0, accepted_days = 0, mismatches = [] }) {
  if (!settled_days) return [checkLine("No settled day has both detail and daily totals yet.")];
  const days = plural(settled_days, "settled day");
  const lines = [];
  if (mismatches.length) {
    lines.push(
      checkLine(`Detail differs from AdMob's daily totals on ${mismatches.length} of ${days}.`, "Mismatch", "bad"),
    );
  }
  if (accepted_days) {
    lines.push(
      checkLine(
        `AdMob's own reports differ on ${accepted_days} of ${days}. See admob__reconciliation.`,
        "Accepted",
        "warn",
      ),
    );
  }
  return lines.length ? lines : [checkLine(`Detail matches AdMob's daily totals on all ${days}.`, "Agrees", "good")];
}

function validationLine(rejected) {
  if (rejected === null) return checkLine("Rejected rows weren't counted: admob__rejected_rows can't be read.");
  if (rejected === 0) return checkLine("Every row passed validation.", "Valid", "good");
  return checkLine(`${plural(rejected, "row")} failed validation. See admob__rejected_rows.`, "Rejected", "warn");
}

function showChecks() {
  const reconciliation = HEALTH.reconciliation ?? {};
  byId("check-results").replaceChildren(...reconciliationLines(reconciliation), validationLine(HEALTH.rejected_rows));
  showList("checks", {
    noun: "Day",
    columns: [
      wordsColumn("Currency", (row) => row.currency_code),
      plainColumn("In detail", "detail_earnings", 6),
      plainColumn("In totals", "total_earnings", 6),
    ],
    rows: (reconciliation.mismatches ?? []).map((row) => ({ ...row, title: row.date_day, detail: row.publisher_id })),
    empty: null,
  });
}

function showFreshness() {
  const rows = HEALTH.freshness.map((row) => ({
    ...row,
    title: row.stream,
    detail: ACCOUNTS.length > 1 && row.publisher_id,
  }));
  const isBad = (row) => TONES[stateOf(row)] === "bad";
  showList("freshness", {
    noun: "Stream",
    columns: [
      stateColumn("State", stateOf),
      wordsColumn("Last day", (row) => row.last_day ?? NOTHING),
      wordsColumn("Read (UTC)", (row) => (row.synced_at ? momentText(row.synced_at) : "never")),
    ],
    rows: [...rows.filter(isBad), ...rows.filter((row) => !isBad(row))],
    empty: "Unknown: no table in admob_raw can be read.",
    notes: rows.length ? [`The schedule allows data to be ${HEALTH.max_age_hours} hours old.`] : [],
  });
}

function showRuns() {
  showList("runs", {
    noun: "Started (UTC)",
    columns: [
      stateColumn("Result", (run) => run.status),
      plainColumn("Seconds", "seconds", 0),
      plainColumn("Rows", "rows", 0),
      plainColumn("Requests", "requests", 0),
      plainColumn("Failed requests", "failed_requests", 0),
    ],
    rows: HEALTH.runs.map((run) => ({ ...run, title: momentText(run.started_at) })),
    empty: "None was found in admob_raw. If Airbyte loads this warehouse, its own job history has them.",
  });
}

function showAnomalies() {
  showList("anomalies", {
    noun: "App",
    columns: [
      wordsColumn("Day", (row) => row.date_day),
      wordsColumn("Unit", (row) => (row.measure === "revenue" ? row.currency_code : "rows")),
      plainColumn("Observed", "observed", 2),
      plainColumn("Expected", "expected", 2),
    ],
    rows: HEALTH.anomalies.map((row) => ({ ...row, ...describeApp(row.app_id), title: row.app_name ?? row.app_id })),
    empty: "No app has had a day far from its norm.",
  });
}

export function showHealth() {
  showFreshness();
  showChecks();
  showRuns();
  showAnomalies();
}

/** A page that is left open ages too. */
export function setUpHealth() {
  byId("verdict").addEventListener("click", () => byId("health").scrollIntoView());
  let wasAged = hasAged();
  setInterval(() => {
    showNotices();
    if (hasAged() !== wasAged) showFreshness();
    wasAged = hasAged();
  }, 60_000);
}
