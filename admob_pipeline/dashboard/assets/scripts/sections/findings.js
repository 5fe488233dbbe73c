// What `admob waterfall` found when the page was made. It has its own days, whatever period is picked.

import { gapOf } from "../data/gaps.js";
import { ECPM, IMPRESSIONS, REVENUE } from "../data/measures.js";
import { addUp } from "../data/series.js";
import { DATA } from "../data/studio.js";
import { notesInView } from "../data/view.js";
import { figureColumn, measureColumn, wordsColumn } from "../parts/columns.js";
import { contentsOf } from "../parts/csv.js";
import { rangeText, sentenceCase } from "../parts/format.js";
import { UNATTRIBUTED_ROW } from "../parts/rows.js";
import { showTable } from "../parts/table.js";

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

/** eCPMs can be compared only within a format. What has no format comes last, so that the total is whole. */
function lineTypeRows({ isInCurrency }) {
  const formats = DATA.findings.formats.filter(isInCurrency);
  const rows = formats.map(({ format, line_type, share, sums }) => ({
    title: sentenceCase(format),
    detail: sentenceCase(line_type),
    share,
    sums: addUp([sums]),
    isPinned: true,
  }));
  const withoutFormat = DATA.findings.line_types.filter(isInCurrency).map(({ line_type, sums }) => {
    const withFormat = formats.filter((own) => own.line_type === line_type).map((own) => own.sums);
    const unknown = { title: "Unknown format", detail: sentenceCase(line_type), isPinned: true };
    return { ...(line_type === "unattributed" ? UNATTRIBUTED_ROW : unknown), sums: gapOf(addUp([sums]), withFormat) };
  });
  return [...rows, ...withoutFormat.filter(({ sums }) => sums.revenue)];
}

function showLineTypes(view, period, notes) {
  const { formats } = view;
  const rows = lineTypeRows(view);
  const elsewhere = "This file has it only for all apps together.";
  showTable("line-types", {
    noun: "Format",
    columns: [
      measureColumn(REVENUE, formats),
      figureColumn("Share of format", (row) => row.share ?? null, formats.percent),
      measureColumn(IMPRESSIONS, formats),
      measureColumn(ECPM, formats),
    ],
    isFixed: true,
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
    printsAll: true,
    total: null,
    empty: period ? "Nothing was found." : null,
    contents: { ...contentsOf(view), period },
    notes: [
      ...periodNotes,
      ...(view.app === null ? [] : ["Lines are the whole account's."]),
      ...notesInView(DATA.findings.notes, view),
    ],
  });
  showLineTypes(view, period, periodNotes);
}
