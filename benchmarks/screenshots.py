"""Take the manual's pictures afresh: `python -m benchmarks.screenshots`. It needs Chromium and a free port 8001."""

import io
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from benchmarks.processes import CALA

DOCS = Path(__file__).parents[1] / "docs"
SITE_PORT = 8001  # as in the tutorial
SITE = f"http://127.0.0.1:{SITE_PORT}/"
WIDTH, HEIGHT = 1100, 640


@contextmanager
def tutorial(folder: Path) -> Iterator[str]:
    """Index, study and serve the example site as the tutorial does, and give the owner's link."""
    subprocess.run([*CALA, "demo", "--out", "example"], cwd=folder, check=True)
    files = partial(SimpleHTTPRequestHandler, directory=str(folder / "example/site"))
    with ThreadingHTTPServer(("127.0.0.1", SITE_PORT), files) as site:
        Thread(target=site.serve_forever, daemon=True).start()
        for command in (["index", SITE], ["logs", "example/logs", "--data", "cala-data"]):
            subprocess.run([*CALA, *command], cwd=folder, check=True)
        with subprocess.Popen([*CALA, "serve", "--port", "0"], cwd=folder, stderr=subprocess.PIPE, text=True) as server:
            try:
                yield next(line.split()[1] for line in server.stderr or () if line.startswith("Owner:"))
            finally:
                server.terminate()
                site.shutdown()


def save(page: Page, name: str, height: int) -> None:
    """Keep the top of what the window shows, in 256 colours."""
    page.wait_for_load_state("networkidle")
    picture = Image.open(io.BytesIO(page.screenshot(animations="disabled"))).convert("RGB").crop((0, 0, WIDTH, height))
    picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=100, dither=Image.Dither.NONE).save(
        DOCS / name, optimize=True
    )


def as_visitor(page: Page, search: str) -> None:
    page.goto(f"{search}?q=harbour")
    save(page, "search.png", 486)

    page.goto(SITE)
    page.add_script_tag(url=f"{search}assets/dialog.js")
    page.keyboard.press("Control+k")
    page.locator("dialog input[type=search]").fill("council tax")
    page.locator("dialog .hit").first.wait_for()
    save(page, "dialog.png", HEIGHT)


def as_owner(page: Page, search: str) -> None:
    page.goto(f"{search}explore")
    page.get_by_label("Title or address").fill("Flood risk")
    page.keyboard.press("Enter")
    page.locator(".detail h2", has_text="Flood risk").wait_for()
    save(page, "explorer.png", 580)

    page.goto(f"{search}tune")
    page.get_by_label("Words that mean").fill("tip, recycling centre")
    page.get_by_role("button", name="Show before and after").click()
    page.locator(".preview").first.wait_for()
    save(page, "tune.png", 490)

    page.goto(f"{search}logs")
    save(page, "study.png", HEIGHT)


def main() -> None:
    with TemporaryDirectory() as folder, tutorial(Path(folder)) as owner, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, search = (
            browser.new_page(locale="en-GB", viewport={"width": WIDTH, "height": HEIGHT}),
            owner.partition("?")[0],
        )
        as_visitor(page, search)
        page.goto(owner)
        as_owner(page, search)


if __name__ == "__main__":
    main()
