// Says what the page is showing, or why it has nothing to show.

import { shortfalls } from "../data/calendar.js";
import { distinct } from "../data/lists.js";
import { appName } from "../data/studio.js";
import { shareOfApps } from "../data/view.js";
import { byId, element } from "../parts/elements.js";
import { currencyName, dayText, joined, listed, rangeText, WEEKDAY } from "../parts/format.js";

export function showScope(view) {
  const { app, account, currency, calendar, day } = view;
  if (view.mistake) {
    byId("scope").replaceChildren();
    byId("footer").replaceChildren();
    return;
  }
  const when = day === null ? rangeText(view.dates ?? view.picked) : dayText(day, WEEKDAY);
  const what = app === null ? joined(account, shareOfApps(view)?.short ?? "All apps") : appName(app);
  byId("scope").replaceChildren(`${when} · `, element("bdi", {}, what), ` · ${currencyName(currency)}`);
  const zones = calendar.accounts.map((own) => `${own.publisher_id} in ${own.time_zone ?? "its own"}`);
  byId("footer").textContent =
    "Revenue is AdMob's estimated earnings from all ad sources. Currencies are never added together. " +
    `Days are in each account's time zone: ${distinct(zones).join(", ")}.`;
}

function absenceText({ hasAccounts, currency, calendar, picked, day }) {
  if (!hasAccounts) return `No AdMob account earns in ${currencyName(currency)}.`;
  const first = day ?? picked.start;
  if (first < calendar.start) return `No AdMob data: its history begins on ${dayText(calendar.start)}.`;
  const histories = calendar.accounts.map(({ totals }) => totals);
  return `No data yet: ${listed(shortfalls(histories, () => [first]))}.`;
}

export function showAbsence(view) {
  byId("absence").textContent = view.hasRevenue ? "" : absenceText(view);
  for (const part of document.querySelectorAll(".of-period")) part.hidden = !view.hasRevenue;
  byId("books").hidden = !view.hasAccounts;
}
