// What `admob waterfall` found when the page was made. It has its own days, whatever period is picked.

import { addUp, UNATTRIBUTED } from "../data/series.js";
import { DATA } from "../data/studio.js";
import { commandOptions, notesInView } from "../data/view.js";
import { wordsColumn } from "../parts/columns.js";
import { contentsOf } from "../parts/csv.js";
import { rangeText, sentenceCase } from "../parts/format.js";
import { UNATTRIBUTED_ROW } from "../parts/rows.js";
import { showTable } from "../parts/table.js";
import { revenueColumns } from "./breakdowns.js";

const FINDING_KINDS = {
  unapproved_apps: "App isn't approved",
  weak_lines: "Line earns next to nothing",
  idle_ad_units: "Ad unit has no requests",
};

function judgedDays({ calendar }) {
  const ids = calendar.accounts.map(({ publisher_id }) => publisher_id);
  const periods = DATA.findings.periods.filter(({ publisher_id }) => ids.includes(publisher_id));
  if (!periods.length) return undefined;
  return { start: Math.min(...periods.map(({ start }) => start)), end: Math.max(...periods.map(({ end }) => end)) };
}

function findingRows({ app, calendar }) {
  const ids = calendar.accounts.map(({ publisher_id }) => publisher_id);
  // A line has no `app`, since its mediation group can serve several.
  const isInView = (finding) => ids.includes(finding.publisher_id) && (app === null || (finding.app ?? app) === app);
  return Object.entries(FINDING_KINDS).flatMap(([kind, title]) =>
    DATA.findings[kind].filter(isInView).map(({ text }) => ({ title, text })),
  );
}

function showLineTypes(view, period, notes) {
  const rows = DATA.findings.line_types.filter(view.isInCurrency).map(({ line_type, revenue, impressions }) => ({
    ...(line_type === UNATTRIBUTED ? UNATTRIBUTED_ROW : { title: sentenceCase(line_type) }),
    sums: addUp([{ revenue, impressions }]),
  }));
  const elsewhere = `This file has it only for all apps together. Run "admob waterfall${commandOptions(view)}".`;
  showTable("line-types", {
    noun: "Lines",
    columns: revenueColumns({ formats: view.formats, comparison: {} }),
    rows: view.hasAllOfCurrency ? rows : [],
    empty: view.hasAllOfCurrency ? undefined : elsewhere,
    contents: { ...contentsOf(view), period },
    notes: view.hasAllOfCurrency ? notes : [],
  });
}

export function showFindings(view) {
  const period = judgedDays(view);
  const periodNotes = period ? [`For the settled days ${rangeText(period)}, whatever the period.`] : [];
  showTable("findings", {
    noun: "Finding",
    columns: [{ ...wordsColumn("Which", (row) => row.text), isWide: true }],
    rows: findingRows(view),
    isFixed: true,
    total: null,
    empty: period ? "Nothing was found." : null,
    contents: { ...contentsOf(view), period },
    notes: [
      ...periodNotes,
      ...(view.app === null
        ? []
        : [`Lines are the whole account's. For this app's, run "admob waterfall${commandOptions(view)}".`]),
      ...notesInView(DATA.findings.notes, view),
    ],
  });
  showLineTypes(view, period, periodNotes);
}
