// What AdMob changed after it was first loaded.

import { isoDate, isWithin } from "../data/days.js";
import { moneyMeasure } from "../data/measures.js";
import { addUp } from "../data/series.js";
import { DATA, describeApp } from "../data/studio.js";
import { measureColumn, moneyChangeColumn, unmixed, wordsColumn } from "../parts/columns.js";
import { contentsOf } from "../parts/csv.js";
import { momentText, NOTHING, plural } from "../parts/format.js";
import { UNATTRIBUTED_ROW } from "../parts/rows.js";
import { showTable } from "../parts/table.js";

const changeOf = ({ sums }) => sums.new_micros - sums.old_micros;

function restatementRow({ app, is_remainder, on_day, ad_source, old_micros, new_micros, seen_at }) {
  return {
    ...(is_remainder ? { title: UNATTRIBUTED_ROW.title, note: UNATTRIBUTED_ROW.note } : describeApp(app)),
    on_day,
    ad_source: is_remainder ? NOTHING : (ad_source ?? "Unknown ad source"),
    seen_at,
    sums: addUp([{ old_micros, new_micros }]),
  };
}

export function showRestatements(view) {
  const { period, formats } = view;
  const all = view.select(DATA.restatements);
  const rows = all.filter(({ on_day }) => isWithin(on_day, period)).map(restatementRow);
  // A day can be restated twice, so only the changes add up.
  const amountColumn = (title, name) => unmixed(measureColumn(moneyMeasure(title, name), formats));
  const held = `To keep this file small, it holds only the latest ${plural(DATA.restatements.length, "restatement")}.`;
  showTable("restatements", {
    noun: "App",
    columns: [
      wordsColumn("Day", (row) => isoDate(row.on_day)),
      wordsColumn("Ad source", (row) => row.ad_source),
      { ...wordsColumn("Seen (UTC)", (row) => momentText(row.seen_at)), isMinor: true },
      amountColumn("Old", "old_micros"),
      amountColumn("New", "new_micros"),
      moneyChangeColumn("Change", changeOf, formats),
    ],
    rows,
    order: null,
    // In one row, the rises would hide the cuts.
    restTitle: (row) => (changeOf(row) < 0n ? "All other cuts" : "All other rises"),
    empty: "No day of this period has changed from one build of the marts to the next.",
    notes: all.length > rows.length ? [`Other periods have ${plural(all.length - rows.length, "restatement")}.`] : [],
    contents: contentsOf(view),
    warnings: DATA.has_more_restatements ? [held, "All are in admob__restatements."] : [],
  });
}
