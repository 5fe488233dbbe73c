// Turns text and figures into elements. Nothing on this page is ever parsed as HTML.

import { NOTHING, numberFormat, places } from "./format.js";

export const byId = (id) => document.getElementById(id);

/** Joins the class names whose condition holds. */
export function classes(conditions) {
  return Object.keys(conditions)
    .filter((name) => conditions[name])
    .join(" ");
}

/** Children that are strings become text, and those that are false, null or empty are left out. */
export function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter(Boolean));
  return node;
}

export const note = (text) => element("p", { class: "note" }, text);
export const badge = (text, tone = "") => element("span", { class: `badge ${tone}` }, text);

/** A rounded figure that carries its exact value, and shows it under the pointer. */
export function figure(value, format) {
  if (value === null) return NOTHING;
  const exact = typeof value === "string" ? { title: value } : {};
  return element("data", { value, ...exact }, format(value));
}

/** A rise or fall in money, as a decimal. One that rounds to zero has no colour. */
export function moneyChange(value, formats) {
  if (value === null) return NOTHING;
  const text = formats.signedMoney(value);
  const tone = classes({ change: true, up: text.startsWith("+"), down: text.startsWith("-") });
  return element("data", { class: tone, value, title: value }, text);
}

const oneDecimal = numberFormat(places(1));
const ARROWS = { up: "▲ ", down: "▼ ", level: "" };

/** A rise or fall, as a fraction. The arrow and the hidden word say what the colour does. */
export function relativeChange(fraction, unit = "%") {
  if (fraction === null) return NOTHING;
  const size = oneDecimal(Math.abs(fraction * 100));
  const direction = fraction > 0 ? "up" : "down";
  const tone = size === "0.0" ? "level" : direction;
  return element(
    "data",
    { class: `change ${tone}`, value: fraction },
    element("span", { class: "arrow", "aria-hidden": "true" }, ARROWS[tone]),
    element("span", { class: "unseen" }, `${tone} `),
    size + unit,
  );
}
