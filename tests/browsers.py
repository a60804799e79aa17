"""Chromium and Firefox, headless, through WebDriver."""

import asyncio
import shutil

import pytest
from selenium import webdriver

from tigersetup_lab.locations import cached


def chromium():
    options = webdriver.ChromeOptions()
    options.enable_bidi = True
    # Its sandbox does not start for root, or in most containers.
    for switch in ("--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"):
        options.add_argument(switch)
    return webdriver.Chrome(options, webdriver.ChromeService(_program("chromedriver")))


def firefox():
    options = webdriver.FirefoxOptions()
    options.enable_bidi = True
    options.binary_location = _program("firefox-esr", "firefox")
    options.add_argument("-headless")
    # Debian has no geckodriver.
    driver = shutil.which("geckodriver") or cached("geckodriver", _install) / "bin/geckodriver"
    return webdriver.Firefox(options, webdriver.FirefoxService(str(driver)))


def resize(browser, width, height):
    """Set the page's size, which unlike a window's can be as small as a phone's."""
    size = {"width": width, "height": height}
    browser.browsing_context.set_viewport(context=browser.current_window_handle, viewport=size)


def _program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or pytest.skip(f"{names[0]} is not installed")


def _install(folder):
    from rattler import VirtualPackage, install, solve

    async def fetch():
        host = VirtualPackage.detect()
        records = await solve(["conda-forge"], ["geckodriver >=0.36"], virtual_packages=host)
        await install(records, folder, show_progress=False)

    asyncio.run(fetch())
