// The columns that tables are made of. A column has:
//
// - `title`;
// - `value(row, total)`, which is exact, to sort by and to download. Without it the column is only shown;
// - `cell(row, total)`, to show. Without it the column is only downloaded;
// - perhaps `isWords`, `isChange`, or `isSortable: false`;
// - for a phone, perhaps `isMinor`, which hides it, or `isWide`, which gives it a line of its own.

import { changeIn, decimal } from "../data/measures.js";
import { element, figure, moneyChange, relativeChange } from "./elements.js";
import { joined, NOTHING } from "./format.js";

export function figureColumn(title, value, format) {
  return { title, value, cell: (row, total) => figure(value(row, total), format) };
}

export function measureColumn(measure, formats) {
  return figureColumn(measure.title, (row) => measure.value(row.sums), formats[measure.format]);
}

/** For a figure that means nothing once members are added together. */
export function unmixed(column) {
  return {
    ...column,
    value: (row, total) => (row.isMixed ? null : column.value(row, total)),
    cell: (row, total) => (row.isMixed ? NOTHING : column.cell(row, total)),
  };
}

export function wordsColumn(title, value, cell = value) {
  return {
    title,
    isWords: true,
    value: (row) => (row.isMixed ? null : value(row)),
    cell: (row) => (row.isMixed ? "" : cell(row)),
  };
}

export function moneyChangeColumn(title, micros, formats) {
  const value = (row) => decimal(micros(row));
  return { title, isChange: true, value, cell: (row) => moneyChange(value(row), formats) };
}

export function relativeChangeColumn(title, measure) {
  const value = (row) => changeIn(measure, row.now, row.before);
  return { title, isChange: true, value, cell: (row) => relativeChange(value(row)) };
}

export function nameColumn(title) {
  const cell = (row) =>
    element(
      "span",
      {},
      element("bdi", {}, row.title),
      row.detail && " ",
      row.detail && element("small", {}, row.detail),
    );
  return { title, isWords: true, value: (row) => row.order ?? joined(row.title, row.detail), cell };
}
