"""The system's Chromium, driven by Playwright."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from bench.processes import PATIENCE


@contextmanager
def chromium(require, *switches):
    """Yields a browser context."""
    found = (shutil.which(name) for name in ["chromium", "chromium-browser", "google-chrome"])
    program = require(next(filter(None, found), None), "Chromium or Chrome on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program,
            chromium_sandbox=os.geteuid() != 0,
            args=["--disable-background-networking", "--no-proxy-server", *switches],
        )
        context = browser.new_context()
        context.set_default_timeout(PATIENCE * 1000)
        expect.set_options(timeout=PATIENCE * 1000)
        yield context
        browser.close()


class Traffic:
    """What a page asks for, and the errors that it logs."""

    def __init__(self, page):
        self.requests, self.errors = [], []
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("websocket", lambda socket: self.requests.append(socket.url.replace("ws", "http", 1)))
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(error.message))

    def outside(self, origin):
        return [url for url in self.requests if not url.removeprefix("blob:").startswith((f"{origin}/", "data:"))]
