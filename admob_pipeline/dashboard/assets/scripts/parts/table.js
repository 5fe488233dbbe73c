// Sortable tables that show their first rows, their large movers and their pinned rows, and add up to their total.

import { address, record } from "../data/address.js";
import { distinct, groupBy } from "../data/lists.js";
import { magnitude, revenueChange } from "../data/measures.js";
import { nameColumn } from "./columns.js";
import { downloadCsv } from "./csv.js";
import { byId, classes, element, note } from "./elements.js";
import { LOCALE, NOTHING } from "./format.js";
import { mixedRow } from "./rows.js";
import { isSortable, keyOf, nextOrder, sortedRows, sortingOf } from "./sorting.js";

const ROWS_SHOWN = 10;
const FEWEST_FOLDED = 3;

/** A large mover gained or lost 1% of the earlier total, or makes up 5% of all rises and falls. */
function largeMovers(rows, total, comparison) {
  if (!comparison?.before) return new Set();
  const moved = (row) => magnitude(revenueChange(row, comparison));
  const earlier = magnitude(total.now.revenue - revenueChange(total, comparison));
  const movement = rows.reduce((sum, row) => sum + moved(row), 0n);
  const isLarge = (size) => size > 0n && (size * 100n >= earlier || size * 20n >= movement);
  return new Set(rows.filter((row) => isLarge(moved(row))));
}

function foldableRows(rows, total, comparison) {
  const movers = largeMovers(rows, total, comparison);
  const tail = rows.slice(ROWS_SHOWN).filter((row) => !movers.has(row) && !row.isPinned);
  return tail.length >= FEWEST_FOLDED ? tail : [];
}

const cellClasses = (column) => ({ words: column.isWords, minor: column.isMinor, wide: column.isWide });

function tableCell(column, content) {
  const isBlank = !content || content === NOTHING;
  return element(
    "td",
    { class: classes({ ...cellClasses(column), blank: isBlank }), "data-title": column.title },
    content,
  );
}

/** The row, and after it its parts. */
function tableRows(row, columns, total, kind = "") {
  const [name, ...others] = columns;
  const cells = others.map((column) => tableCell(column, column.cell(row, total)));
  const heading = element("th", { scope: "row" }, name.cell(row));
  return [
    element("tr", { class: classes({ [kind]: true, mixed: row.isMixed }) }, heading, ...cells),
    ...(row.parts ?? []).flatMap((part) => tableRows(part, columns, total, `part ${kind}`)),
  ];
}

function tableBody(table, { rows, columns, total, folded }) {
  const { printsAll, restTitle = () => "All the rest" } = table;
  const body = element("tbody", {});
  for (const row of rows) {
    if (!folded.has(row)) body.append(...tableRows(row, columns, total));
    else if (printsAll) body.append(...tableRows(row, columns, total, "paper-only"));
  }
  if (table.total === null) return body;
  for (const [title, own] of groupBy(folded, restTitle)) {
    body.append(...tableRows(mixedRow(title, own), columns, total, printsAll ? "screen-only" : ""));
  }
  return body;
}

/** It changes the address, and draws only its own table again. */
function tableButton(id, table, { name, text, changes }) {
  const button = element("button", { type: "button", name }, text);
  button.addEventListener("click", () => {
    record(changes);
    showTable(id, table);
    const redrawn = byId(id).querySelector(`button[name="${name}"]`);
    redrawn.focus({ preventScroll: name !== "all" });
  });
  return button;
}

function tableHead(id, table, { columns, total, sorting }) {
  const headings = columns.map((column) => {
    const attributes = { scope: "col", class: classes(cellClasses(column)) };
    if (table.isFixed || !isSortable(column)) return element("th", attributes, column.title);
    if (column === sorting.column) attributes["aria-sort"] = sorting.isAscending ? "ascending" : "descending";
    const changes = { [`sort.${id}`]: nextOrder(column, sorting, total) };
    return element("th", attributes, tableButton(id, table, { name: keyOf(column), text: column.title, changes }));
  });
  return element("thead", {}, element("tr", {}, ...headings));
}

/** Tells the style sheet how many characters wide the table must be, besides its names, so that it can fit on paper. */
function measureWidth(node) {
  const widths = [];
  for (const cell of node.querySelectorAll("tr > :not(:first-child)")) {
    const longestWord = Math.max(...cell.textContent.split(" ").map((word) => word.length));
    widths[cell.cellIndex] = Math.max(widths[cell.cellIndex] ?? 0, longestWord);
  }
  const characters = widths.reduce((sum, width) => sum + width, 0);
  node.style.setProperty("--columns", widths.length);
  node.style.setProperty("--characters", characters);
}

/**
 * Fills the panel `id` from a table, which has:
 *
 * - `noun`, the heading of the first column; `columns`; `rows`; and `contents`, for its download;
 * - perhaps `warnings` above it, `notes` below it, and an `empty` text for when it has no rows;
 * - perhaps `order`, its first sorting, or null for the rows' own. `isFixed` keeps the reader from sorting it;
 * - perhaps `downloadOnly`, which are rows too small to show;
 * - perhaps `total`, which changes the last row, or null to leave that out;
 * - perhaps `restTitle(row)`, to fold rows into more than one, or `printsAll`, to unfold them on paper.
 */
export function showTable(id, table) {
  const { warnings = [], notes = [], downloadOnly = [], empty = "Nothing to show for this selection." } = table;
  const part = (selector) => byId(id).querySelector(selector);
  const isEmpty = !table.rows.length;
  part(".warnings").textContent = warnings.join(" ");
  part(".scroll").hidden = isEmpty;
  part(".download").hidden = isEmpty;
  if (isEmpty) {
    part(".scroll").replaceChildren();
    part(".below").replaceChildren(...[empty, ...notes].filter(Boolean).map(note));
    return;
  }

  const total = { ...mixedRow("Total", table.rows), ...table.total };
  const columns = [nameColumn(table.noun), ...table.columns.filter((column) => column.cell)];
  const { order = `-${keyOf(columns[1])}` } = table;
  const sorting = table.isFixed ? {} : sortingOf(columns, [address().get(`sort.${id}`), order]);
  const rows = sortedRows(table.rows, sorting, total);
  const foldable = foldableRows(rows, total, table.contents.comparison);
  const showsAll = address().has(`all.${id}`);

  const node = element(
    "table",
    {},
    tableHead(id, table, { columns, total, sorting }),
    tableBody(table, { rows, columns, total, folded: new Set(showsAll ? [] : foldable) }),
    table.total !== null && element("tfoot", {}, ...tableRows(total, columns, total)),
  );
  measureWidth(node);
  part(".scroll").replaceChildren(node);

  const allNotes = [...notes, ...distinct(rows.map((row) => row.note).filter(Boolean))];
  part(".below").replaceChildren(...allNotes.map(note));
  if (foldable.length) {
    const text = showsAll ? "Show fewer" : `Show all ${rows.length.toLocaleString(LOCALE)}`;
    part(".below").prepend(
      tableButton(id, table, { name: "all", text, changes: { [`all.${id}`]: showsAll ? null : 1 } }),
    );
  }
  part(".download").onclick = () => downloadCsv(id, { ...table, rows: [...rows, ...downloadOnly] }, total);
}
