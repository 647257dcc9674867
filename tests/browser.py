"""Headless Chromium, with a record of what each page logs and asks for."""

import contextlib
import io
import re
import shutil
from urllib.parse import urlsplit

import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

FLAGS = [
    # WebGL with no graphics card.
    *("--use-angle=swiftshader", "--enable-unsafe-swiftshader"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"),
]


@contextlib.contextmanager
def chromium():
    """Launch Chromium, or skip the test if it is not installed."""
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        pytest.skip("NOT RUN: Chromium is not on the PATH (apt install chromium)")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


class Page:
    """An open tab, with the errors that it has logged and the requests that it has made."""

    def __init__(self, browser, url):
        self.url = url
        self.errors = []
        self.requests = []
        self.tab = browser.new_page(viewport={"width": 1000, "height": 640})
        self.tab.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        self.tab.on("pageerror", lambda error: self.errors.append(str(error)))
        self.tab.on("dialog", lambda dialog: (self.errors.append(dialog.message), dialog.dismiss()))
        self.tab.on("request", lambda request: self.requests.append(request.url))
        self.tab.goto(url)

    def assert_clean(self):
        """Assert that there was no error, and no request but for the file itself or to the view's own server."""
        assert self.errors == []
        allowed_prefix = self.url if self.url.startswith("file:") else f"http://{urlsplit(self.url).netloc}/"
        assert [url for url in self.requests if not url.startswith((allowed_prefix, "data:"))] == []

    def picture(self):
        return Image.open(io.BytesIO(self.tab.screenshot())).convert("RGB")

    def drawn(self):
        """Return what the 3D view last drew, or None before its first frame."""
        return self.tab.evaluate("window.lodestone?.drawn()")


def address(process):
    """Wait for a process to start its view, and return the view's URL."""
    process.wait_for("The view is at")
    return re.search(r"http://127\.0\.0\.1:\d+/", process.output())[0]


def middle_of(picture, is_wanted):
    """Return the centroid of the pixels whose colour `is_wanted` accepts, or None if there are next to none."""
    pixels = picture.load()
    found = [
        (x, y) for x in range(0, picture.width, 2) for y in range(0, picture.height, 2) if is_wanted(*pixels[x, y])
    ]
    return [sum(parts) / len(found) for parts in zip(*found, strict=True)] if len(found) > 20 else None
