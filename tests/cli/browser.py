"""Opens pages in headless Chromium, which can reach nothing but loopback."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def start_chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class Browsing:
    """For a test case. Whatever a page writes to the console fails the test."""

    @classmethod
    def setUpClass(cls):
        cls.browser = start_chromium()
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def visit(self, address, width=1100, theme="light"):
        self.browser.execute_cdp_cmd(
            "Emulation.setDeviceMetricsOverride",
            {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False},
        )
        self.browser.execute_cdp_cmd(
            "Emulation.setEmulatedMedia",
            {"features": [{"name": "prefers-color-scheme", "value": theme}]},
        )
        self.browser.get(address)

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def each(self, selector, expression):
        """A JavaScript expression of `it`, for each element."""
        script = f"return [...document.querySelectorAll(arguments[0])].map((it) => {expression})"
        return self.browser.execute_script(script, selector)

    def mouse(self, selector, *steps):
        """Each step is an event's type, and a place as shares of the element's size."""
        left, top, width, height = self.browser.execute_async_script(
            """const [it, done] = arguments;
            it.scrollIntoView({block: 'center'});
            requestAnimationFrame(() => requestAnimationFrame(() => {
              const box = it.getBoundingClientRect();
              done([box.left, box.top, box.width, box.height]);
            }));""",
            self.find(selector),
        )
        for kind, across, down in steps:
            place = {"x": left + across * width, "y": top + down * height}
            button = {"button": "none"} if len(steps) == 1 else {"button": "left", "clickCount": 1}
            self.browser.execute_cdp_cmd(
                "Input.dispatchMouseEvent", {"type": f"mouse{kind}", **place, **button}
            )

    def tip_at(self, selector, across=0.5, down=0.5):
        self.mouse(selector, ("Moved", across, down))
        return self.find(".tip").text

    def drag(self, selector, start, end):
        self.mouse(
            selector,
            ("Moved", start, 0.5),
            ("Pressed", start, 0.5),
            ("Moved", end, 0.5),
            ("Released", end, 0.5),
        )
