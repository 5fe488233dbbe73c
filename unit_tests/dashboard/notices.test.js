import assert from "node:assert/strict";
import { test } from "node:test";
import { account, day, givenPage, history, range } from "./support.js";

const whole = history("2026-10-01", "2026-12-31");
const read = (stream, publisher_id, state = "fresh") => ({
  stream,
  publisher_id,
  state,
  synced_at: "2027-01-02T03:00:00Z",
});
const failure = (cause, touched) => ({ cause, step: "AdMob", streams: [], publisher_ids: [], days: null, ...touched });
const customer = (id, last) => ({ id, title: "Studio", first_day: day("2026-10-01"), last_day: day(last) });
givenPage({
  accounts: [
    account("pub-1", whole, { detail: history("2026-10-01", "2026-12-28") }),
    account("pub-2", history("2026-10-01", "2026-12-22")),
    account("pub-3", history("2026-10-01", "2026-12-31", { lacks: ["2026-12-29"] })),
    account("pub-retired", history("2026-10-01", "2026-12-20")),
  ],
  customers: [customer("1234567890", "2026-12-21"), customer("1112223333", "2026-10-15")],
  health: {
    runs: [{ status: "running" }, { status: "failed" }],
    freshness: [
      read("daily_totals", "pub-1"),
      read("mediation_reports", "pub-1"),
      read("daily_totals", "pub-2"),
      read("daily_totals", "pub-retired", "not_synced"),
      read("google_ads", ""),
    ],
    failures: [
      failure("Refused for these days.", {
        streams: ["mediation_reports"],
        publisher_ids: ["pub-1"],
        days: "2026-12-29",
      }),
      failure("The token is revoked."),
      failure("It exited with 1.", { step: "Google Ads" }),
    ],
    alerts: [
      { text: "Revenue dropped.", is_about_revenue: true, on_day: day("2026-12-30"), account: "pub-1", app: null },
      { text: "The detail disagrees.", is_about_revenue: false, on_day: null },
    ],
  },
});
const DATA = "../../admob_pipeline/dashboard/assets/scripts/data";
const { historyWarnings } = await import(`${DATA}/customers.js`);
const { HEALTH, stateOf } = await import(`${DATA}/freshness.js`);
const { currentNotices } = await import(`${DATA}/notices.js`);

const linesOf = (title) => currentNotices().find((notice) => notice.title === title).lines;
const textsOf = (title) => linesOf(title).map(({ text }) => text);

test("the gravest notice comes first, and a drop in revenue is not blamed on the data", () => {
  assert.deepEqual(
    currentNotices().map(({ title }) => title),
    ["The last sync failed", "Data needs attention", "Some data is behind", "Revenue needs attention"],
  );
  assert.deepEqual(textsOf("Revenue needs attention"), ["Revenue dropped."]);
});

test("an alert about a day links to that day of its account", () => {
  const [{ link }] = linesOf("Revenue needs attention");
  assert.deepEqual([link.day, link.account, link.currency], ["2026-12-30", "pub-1", null]);
  assert.equal(linesOf("Data needs attention")[0].link, undefined);
});

test("each failure says what is behind and on which days, unless another names its accounts", () => {
  assert.deepEqual(linesOf("The last sync failed"), [
    {
      text: "Behind: mediation_reports of pub-1, last read 2027-01-02 03:00 UTC.",
      aside: "2026-12-29: Refused for these days.",
    },
    { text: "The token is revoked." },
    { text: "Behind: Google Ads data, last read 2027-01-02 03:00 UTC.", aside: "It exited with 1." },
  ]);
});

test("only the streams that a failure touched are called failed", () => {
  assert.deepEqual(HEALTH.freshness.map(stateOf), ["fresh", "failed", "fresh", "not_synced", "failed"]);
});

test("data that stops short is named, but not that of an account which is no longer synced", () => {
  assert.deepEqual(textsOf("Some data is behind"), [
    "The history of pub-2 ends on Dec 22, 2026.",
    "The history of pub-3 lacks Dec 29, 2026.",
    "The detail of pub-1 ends on Dec 28, 2026.",
    "Google Ads data ends on Dec 21, 2026.",
  ]);
});

test("a Google Ads account is said to end only where a period needs it, and not if it closed long ago", async () => {
  const { customers } = (await import(`${DATA}/studio.js`)).DATA;
  assert.deepEqual(historyWarnings(customers, range("2026-12-01", "2026-12-31")), [
    "Google Ads data of Studio 123-456-7890 ends on Dec 21, 2026.",
  ]);
  assert.deepEqual(historyWarnings(customers, range("2026-12-01", "2026-12-21")), []);
});

test("the page ages by its reader's clock", (context) => {
  const at = (moment) => context.mock.method(Date, "now", () => Date.parse(moment));
  at("2027-01-02T09:01:00Z");
  assert.equal(currentNotices()[1].title, "A newer sync is due");
  at("2027-01-09T06:05:00Z");
  assert.equal(currentNotices()[1].title, "This page is 7 days old");
  assert.equal(stateOf(HEALTH.freshness[0]), "stale");
});
