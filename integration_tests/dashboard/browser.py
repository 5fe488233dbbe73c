"""Reads the dashboard in headless Chromium, as a person would."""

import csv
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from playwright.sync_api import Page

OFFLINE_FLAGS = (Path(__file__).parents[2] / "scripts/chromium-offline-flags.txt").read_text().splitlines()
DESKTOP = {"width": 1360, "height": 900}
FOLLOW = """fragment => location.hash.slice(1) !== fragment && new Promise(done => {
    addEventListener("hashchange", () => done(), { once: true });
    location.hash = fragment;
})"""
READ_ROWS = """rows => rows.filter(row => row.checkVisibility()).map(row => {
    const headings = [...row.closest("table").tHead.rows[0].cells].map(cell => cell.textContent);
    const cells = [...row.cells].map((cell, index) => [
        headings[index], cell.querySelector("data")?.value ?? cell.textContent,
    ]);
    const [title, detail] = ["bdi", "small"].map(tag => row.querySelector(tag)?.textContent ?? "");
    return { ...Object.fromEntries(cells), title, detail };
})"""
READ_CHART = """() => {
    const { labels, datasets } = Chart.getChart("chart").data;
    return [labels, ...datasets.map(({ label, data }) => [label, [...data]])];
}"""
READ_FIT = """nodes => nodes.filter(node => node.checkVisibility()).map(node => {
    const [box, card] = [node, node.closest(".card")].map(own => own.getBoundingClientRect());
    const isUnbroken = node.tagName !== "DATA" || box.height < 1.9 * parseFloat(getComputedStyle(node).fontSize);
    const isLegible = parseFloat(getComputedStyle(node).fontSize) >= 6;
    return [node.textContent, isUnbroken && isLegible && box.left >= card.left && box.right <= card.right];
})"""
PLACE_DAY = """day => {
    const chart = Chart.getChart("chart");
    return chart.scales.x.getPixelForValue(chart.data.labels.indexOf(day));
}"""


def micros(figure):
    return int(Decimal(figure).scaleb(6))


@dataclass
class Reader:
    """Figures come back as the exact text that the page keeps behind each rounded one."""

    page: Page
    troubles: list = field(default_factory=list)
    """Requests for anything but the file, dialogs, and errors, among them what the page's policy blocked."""
    database: Path | None = None

    def __post_init__(self):
        def is_the_file(request):
            return request.is_navigation_request() and request.url.startswith("file:")

        self.page.on("request", lambda request: is_the_file(request) or self.troubles.append(request.url))
        self.page.on("dialog", lambda dialog: (self.troubles.append(dialog.message), dialog.dismiss()))
        self.page.on("pageerror", lambda error: self.troubles.append(error.stack))
        self.page.on("console", lambda message: message.type != "error" or self.troubles.append(message.text))

    def open(self, path, fragment=""):
        self.page.goto("about:blank")
        self.page.goto(f"{path.as_uri()}#{fragment}")
        self.wait()
        return self

    def follow(self, fragment):
        """As a link to the page that is open already."""
        self.page.evaluate(FOLLOW, fragment)
        return self

    def start_afresh(self):
        self.page.bring_to_front()  # In a tab at the back, each click takes two seconds.
        if self.page.viewport_size != DESKTOP:
            self.page.set_viewport_size(DESKTOP)
        self.page.emulate_media(media="screen", color_scheme="light")
        return self.follow("")

    def wait(self):
        self.page.wait_for_selector("main:not([aria-busy])")

    def pick(self, **choices):
        for control, value in choices.items():
            self.page.get_by_label(control, exact=True).select_option(value)

    def pick_days(self, start, end):
        self.page.fill("#from", str(start))
        self.page.fill("#to", str(end))

    def text(self, section):
        return self.page.inner_text(f"#{section}")

    def headline(self, title):
        """The figure, and then its change and the earlier figure if the page gives them."""
        card = self.page.locator("#summary .card", has_text=title)
        return card.locator("data").evaluate_all("figures => figures.map(figure => figure.value)")

    def rows(self, section):
        """The rows in sight, by heading."""
        return self.page.locator(f"#{section} tbody tr").evaluate_all(READ_ROWS)

    def all_rows(self, section):
        button = self.page.locator(f"#{section}").get_by_role("button", name="Show all")
        if button.count():
            button.click()
        return self.rows(section)

    def amounts(self, section, heading="Revenue"):
        """The micros of all of a table's rows that have some, by the rows' titles."""
        return {row["title"]: micros(row[heading]) for row in self.all_rows(section) if row[heading] != "\N{EN DASH}"}

    def total(self, section):
        return self.page.locator(f"#{section} tfoot tr").evaluate_all(READ_ROWS)[0]

    def chart(self):
        """Each trace's values, by day."""
        labels, *traces = self.page.evaluate(READ_CHART)
        return {name: {x: y for x, y in zip(labels, values, strict=True) if y is not None} for name, values in traces}

    def _place_of(self, day):
        return {"x": self.page.evaluate(PLACE_DAY, day.isoformat()), "y": 100}

    def click_day(self, day):
        self.page.click("#chart", position=self._place_of(day))

    def tip(self, day):
        self.page.hover("#chart", position=self._place_of(day))
        return self.text("tip")

    def sort(self, section, heading):
        self.page.locator(f"#{section} thead").get_by_role("button", name=heading, exact=True).click()

    def download(self, section):
        return self.named_download(section)[1]

    def named_download(self, section):
        """The file's name, and its rows."""
        self.page.wait_for_timeout(150)  # Chromium drops downloads that come faster than ten a second.
        with self.page.expect_download() as download:
            self.page.locator(f"#{section}").get_by_role("button", name="Download CSV").click()
        with download.value.path().open(encoding="utf-8-sig", newline="") as file:
            return download.value.suggested_filename, list(csv.DictReader(file))

    def on_a_phone(self, width=360):
        self.page.set_viewport_size({"width": width, "height": 740})

    def on_paper(self):
        self.page.set_viewport_size({"width": 688, "height": 1000})  # A4, less its margins.
        self.page.emulate_media(media="print")

    def cut_off(self, selector):
        """The texts that break across lines or reach past their card. It is an error if nothing is in sight."""
        found = self.page.locator(selector).evaluate_all(READ_FIT)
        assert found, f"No {selector} is in sight."
        return [text for text, fits in found if not fits]

    def top(self):
        """What is said above the filters."""
        return f"{self.page.inner_text('header')}\n{self.text('notices')}"
