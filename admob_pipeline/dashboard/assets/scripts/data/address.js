// The view lives in the address's fragment, so that reload, Back and a shared link keep it. Nothing else holds state.

import { isoDate } from "./days.js";
import { DEFAULT_PERIOD } from "./period.js";

let shownHash = location.hash;

export const address = () => new URLSearchParams(location.hash.slice(1));

/** Changes some of the address without drawing the page again. Null removes a key. `replace` leaves no step for Back. */
export function record(changes, { replace = false } = {}) {
  // A fragment is never left empty, which would scroll the page to its top.
  const wanted = new URLSearchParams({ period: DEFAULT_PERIOD, ...Object.fromEntries(address()) });
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) wanted.delete(key);
    else wanted.set(key, value);
  }
  if (replace) location.replace(`#${wanted}`);
  else location.assign(`#${wanted}`);
  shownHash = location.hash;
}

/** Changes some of the address, and has the page drawn again at once. */
export function go(changes, options) {
  record(changes, options);
  dispatchEvent(new Event("viewchange"));
}

export const selectDay = (day, options) => go({ day: day === null ? null : isoDate(day) }, options);

/** Calls `show` after `go`, and when the reader goes back, goes forward or edits the address. */
export function watchAddress(show) {
  addEventListener("viewchange", show);
  addEventListener("hashchange", () => {
    if (location.hash === shownHash) return;
    shownHash = location.hash;
    show();
  });
}
