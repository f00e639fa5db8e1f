"""Report pages in a headless Chromium."""
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from selenium.webdriver.chrome.options import Options
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.chrome.webdriver import WebDriver

ROOT = Path(__file__).resolve().parents[3]
PROGRAM = os.environ.get("STREAMSIM", str(ROOT / "build" / "streamsim"))
FLAGS = ["--headless", "--window-size=1366,900", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync"]


def start_browser() -> WebDriver:
    driver = shutil.which("chromedriver")
    if driver is None:
        raise SystemExit("chromedriver is not on PATH; install chromium-driver")
    options = Options()
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):  # as root it will not start otherwise
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return WebDriver(service=Service(driver), options=options)


def open_page(browser: WebDriver, *arguments: str, scenario: str = "") -> int:
    """Opens the page of a command, which reads `scenario` as '-'. Returns the page's size in bytes."""
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "page.html"
        subprocess.run([PROGRAM, *arguments, "--html", str(page)], input=scenario.encode(), cwd=ROOT, check=True,
                       stdout=subprocess.DEVNULL)
        browser.get(page.as_uri())
        return page.stat().st_size
