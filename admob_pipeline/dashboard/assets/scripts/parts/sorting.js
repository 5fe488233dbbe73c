// The order of a table's rows. The address names it by a column's key, after a minus if it descends.

import { COLLATOR, slug } from "./format.js";

export const keyOf = (column) => slug(column.title);
export const isSortable = (column) => Boolean(column.value) && column.isSortable !== false;

/** The first of `orders` that names a column. With none, `column` is undefined and the rows keep their own order. */
export function sortingOf(columns, orders) {
  for (const order of orders.filter(Boolean)) {
    const column = columns.filter(isSortable).find((own) => keyOf(own) === order.replace(/^-/, ""));
    if (column) return { column, isAscending: !order.startsWith("-") };
  }
  return {};
}

/** Rows that have no value come last whichever way the table is sorted, and after them "Other". */
export function sortedRows(rows, { column, isAscending }, total) {
  if (!column) return rows;
  const values = new Map(rows.map((row) => [row, column.value(row, total) ?? null]));
  const compare = column.isWords ? COLLATOR.compare : (a, b) => a - b;
  const direction = isAscending ? 1 : -1;
  const members = rows.filter((row) => !row.isMixed);
  const valued = members.filter((row) => values.get(row) !== null);
  return [
    ...valued.sort((a, b) => direction * compare(values.get(a), values.get(b))),
    ...members.filter((row) => values.get(row) === null),
    ...rows.filter((row) => row.isMixed),
  ];
}

/** The order that a click on the column's heading asks for. */
export function nextOrder(column, sorting, total) {
  // When the total fell, the falls are what the reader is looking for.
  const startsAscending = column.isWords || (column.isChange && column.value(total, total) < 0);
  const isAscending = column === sorting.column ? !sorting.isAscending : startsAscending;
  return isAscending ? keyOf(column) : `-${keyOf(column)}`;
}
