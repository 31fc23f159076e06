"""Measures a run's HTML report in Chromium. Exits 1 if it weighs 5 MB, or takes 2 s to open.

.venv/bin/python benchmarks/report_page.py RUN
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

from arena.report.page import write_html
from arena.report.run_report import RunReport
from arena.store import read_run

GOAL_BYTES, GOAL_SECONDS = 5e6, 2.0
VISITS = 5


def visit(browser: Browser, path: Path) -> tuple[float, float]:
    """The seconds to paint the page, and then to show the first evidence."""
    with browser.new_page(viewport={"width": 1280, "height": 720}) as page:
        started = time.perf_counter()
        page.goto(path.as_uri())
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        opening = time.perf_counter() - started
        started = time.perf_counter()
        page.locator("#headline td a").first.click()
        page.wait_for_selector("dialog[open]")
        return opening, time.perf_counter() - started


def main(run: str) -> int:
    with tempfile.TemporaryDirectory() as folder, read_run(Path(run)) as store, sync_playwright() as driver:
        path, report = Path(folder, "report.html"), RunReport(store)
        report.tables()  # a run has already made them, for the terminal
        started = time.process_time()
        write_html(report, path)
        writing, size = time.process_time() - started, path.stat().st_size
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        visits = [visit(browser, path) for _ in range(VISITS)]
    opening, evidence = map(median, zip(*visits, strict=True))
    sent = sum(score.request_bytes for score in report.scores)
    print(f"{len(report.scores):,} trials, with {sent / 1e6:.1f} MB of requests.")
    print(f"The page weighs {size / 1e6:.2f} MB, and is written in {writing:.2f} s of CPU.")
    print(f"It opens in {opening:.2f} s, and shows the first evidence in {evidence:.2f} s.")
    return int(size >= GOAL_BYTES or opening >= GOAL_SECONDS)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
