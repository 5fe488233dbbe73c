// Turns names, days and figures into text.

import { DAY_MS } from "../data/days.js";
import { decimal } from "../data/measures.js";

export const LOCALE = "en-US";
export const NOTHING = "–";
export const COLLATOR = new Intl.Collator(LOCALE, { numeric: true });

export const plural = (count, noun) => `${count.toLocaleString(LOCALE)} ${noun}${count === 1 ? "" : "s"}`;
export const capitalized = (text) => text[0].toUpperCase() + text.slice(1);
export const sentenceCase = (code) => code && capitalized(code.toLowerCase().replaceAll("_", " "));
export const listed = (names, type = "conjunction") => new Intl.ListFormat(LOCALE, { type }).format(names);
export const joined = (...parts) => parts.filter(Boolean).join(" · ");
export const currencyName = (currency) => currency || "Unknown currency";

/** Only the letters and digits, in any script, such as "pebble-quest-ios". */
export function slug(title) {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.join("-");
}

const dateFormat = (options) => new Intl.DateTimeFormat(LOCALE, { timeZone: "UTC", ...options });
const FULL_DATE = dateFormat({ dateStyle: "medium" });
export const SHORT_DATE = dateFormat({ month: "short", day: "numeric" });
export const WEEKDAY = dateFormat({ weekday: "short", month: "short", day: "numeric", year: "numeric" });
export const SHORT_WEEKDAY = dateFormat({ weekday: "short", month: "short", day: "numeric" });
export const SHORT_MONTH = dateFormat({ month: "short", year: "numeric" });
export const MONTH = dateFormat({ month: "long", year: "numeric" });

export const dayText = (day, format = FULL_DATE) => format.format(day * DAY_MS);
export const rangeText = ({ start, end }) => FULL_DATE.formatRange(start * DAY_MS, end * DAY_MS);
export const momentText = (text) => new Date(text).toISOString().slice(0, 16).replace("T", " ");

const REGIONS = new Intl.DisplayNames(LOCALE, { type: "region" });

export function countryName(code) {
  if (!code || code === "ZZ") return "Unknown country";
  return /^[A-Z]{2}$/.test(code) ? REGIONS.of(code) : code;
}

export const numberFormat = (options) => new Intl.NumberFormat(LOCALE, options).format;
export const places = (count) => ({ minimumFractionDigits: count, maximumFractionDigits: count });
const COMPACT = { notation: "compact", minimumFractionDigits: 0, maximumFractionDigits: 2 };

function newFormats(currency) {
  const unit = /^[A-Z]{3}$/.test(currency) ? { style: "currency", currency } : places(2);
  return {
    money: numberFormat(unit),
    signedMoney: numberFormat({ ...unit, signDisplay: "exceptZero" }),
    price: numberFormat({ ...unit, ...places(2) }),
    count: numberFormat({}),
    fractional: numberFormat(places(1)),
    percent: numberFormat({ style: "percent", ...places(1) }),
    finePercent: numberFormat({ style: "percent", ...places(2) }),
    shortMoney: numberFormat({ ...unit, ...COMPACT }),
    shortCount: numberFormat(COMPACT),
  };
}

const formatsByCurrency = new Map();

/** How each kind of figure is written. Each takes a number, or a decimal as a string. */
export function formatsFor(currency) {
  if (!formatsByCurrency.has(currency)) formatsByCurrency.set(currency, newFormats(currency));
  return formatsByCurrency.get(currency);
}

export const moneyText = (micros, currency) => formatsFor(currency).money(decimal(micros));
