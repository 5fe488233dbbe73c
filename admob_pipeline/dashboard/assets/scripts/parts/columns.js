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

// One difference divided by another, such as a gap's eCPM, is no rate of anything.
const lacks = (row, measure) => row.isGap && measure.isRatio;

export function measureColumn(measure, formats) {
  const value = (row) => (lacks(row, measure) ? null : measure.value(row.sums));
  return figureColumn(measure.title, value, formats[measure.format]);
}

/** For a figure that only a single member has: it means nothing for several together, or for a gap. */
export function unmixed(column) {
  const isBlank = (row) => row.isMixed || row.isGap;
  return {
    ...column,
    value: (row, total) => (isBlank(row) ? null : column.value(row, total)),
    cell: (row, total) => (isBlank(row) ? NOTHING : column.cell(row, total)),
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

export function relativeChangeColumn(title, measure, comparison) {
  const value = (row) => (lacks(row, measure) ? null : changeIn(measure, row, comparison));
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
