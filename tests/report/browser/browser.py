"""Report pages in a headless Chromium or Firefox."""
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service as ChromiumService
from selenium.webdriver.firefox.service import Service as FirefoxService
from selenium.webdriver.remote.webdriver import WebDriver

ROOT = Path(__file__).resolve().parents[3]
PROGRAM = os.environ.get("STREAMSIM", str(ROOT / "build" / "streamsim"))
FLAGS = ["--headless", "--window-size=1366,900", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync"]


def start_chromium() -> webdriver.Chrome:
    driver = shutil.which("chromedriver")
    if driver is None:
        raise SystemExit("chromedriver is not on PATH; install chromium-driver")
    options = webdriver.ChromeOptions()
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):  # as root it will not start otherwise
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=ChromiumService(driver), options=options)


def start_firefox(log: Path) -> webdriver.Firefox:
    """Errors of a page's script go to `log`."""
    options = webdriver.FirefoxOptions()
    for flag in ("--headless", "--width=1366", "--height=900"):
        options.add_argument(flag)
    options.set_preference("devtools.console.stdout.content", True)
    return webdriver.Firefox(service=FirefoxService("geckodriver", log_path=str(log)), options=options)


def open_page(browser: WebDriver, *arguments: str, scenario: str = "") -> int:
    """Opens the page of a command, which reads `scenario` as '-'. Returns the page's size in bytes."""
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "page.html"
        subprocess.run([PROGRAM, *arguments, "--html", str(page)], input=scenario.encode(), cwd=ROOT, check=True,
                       stdout=subprocess.DEVNULL)
        browser.get(page.as_uri())
        return page.stat().st_size
