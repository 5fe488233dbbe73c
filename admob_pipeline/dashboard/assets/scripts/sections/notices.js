// The badge and the notices at the top of the page.

import { go } from "../data/address.js";
import { HEALTH, pageAge } from "../data/freshness.js";
import { currentNotices } from "../data/notices.js";
import { byId, element } from "../parts/elements.js";
import { momentText } from "../parts/format.js";

const LINES_SHOWN = 5;

let drawn = null;

function causesButton(link) {
  const button = element("button", { type: "button", class: "screen-only" }, "Show the causes");
  button.addEventListener("click", () => {
    go(link);
    byId("why").scrollIntoView();
  });
  return button;
}

function noticeItem({ text, aside, link }) {
  const more = aside ? element("small", {}, aside) : link && causesButton(link);
  return element("li", {}, text, more && " ", more);
}

function noticeBox({ tone, title, lines }) {
  const items = lines.map(noticeItem);
  const shown = element("ul", {}, ...items.slice(0, LINES_SHOWN));
  const rest = items.slice(LINES_SHOWN);
  const more =
    rest.length > 0 &&
    element("details", {}, element("summary", {}, `${rest.length} more`), element("ul", {}, ...rest));
  return element("div", { class: `notice ${tone}` }, element("strong", {}, title), shown, more);
}

export function showNotices() {
  const notices = currentNotices();
  const calm = HEALTH.runs.length
    ? { tone: "good", title: "Data is healthy" }
    : { tone: "", title: "Sync history unknown" };
  const verdict = notices[0] ?? calm;
  byId("verdict").className = `badge ${verdict.tone}`;
  byId("verdict").textContent = verdict.title;
  const ago = element("span", { class: "screen-only" }, `, ${pageAge()} ago`);
  byId("made").replaceChildren(`made ${momentText(HEALTH.checked_at)} UTC`, ago);
  // Drawing them again would shut a list that the reader has opened.
  if (JSON.stringify(notices) === drawn) return;
  drawn = JSON.stringify(notices);
  byId("notices").replaceChildren(...notices.map(noticeBox));
}
