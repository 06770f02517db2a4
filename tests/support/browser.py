"""The system's Chromium, driven by Playwright."""

import os
from contextlib import contextmanager

from playwright.sync_api import expect

from bench.support.chromium import installed_chromium, launched
from bench.support.processes import PATIENCE, ROOT

AXE = ROOT / "web/node_modules/axe-core/axe.min.js"
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 640}
LANDSCAPE = {"width": 640, "height": 360}
SERIOUS_FAULTS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(({impact}) => impact === "serious" || impact === "critical")
    .flatMap(({id, nodes}) => nodes.map(({html, failureSummary}) => `${id}: ${html} ${failureSummary}`))"""
SIDEWAYS_SCROLLERS = """() => [...document.querySelectorAll("html, main, dialog")]
    .filter((element) => element.scrollWidth > element.clientWidth + 1).map(({tagName}) => tagName)"""
OUT_OF_THEIR_CARDS = """() => [...document.querySelectorAll(".sheet :is(button, a, label, p, h3, td):not(dialog *)")]
    .filter((part) => part.getBoundingClientRect().right > part.closest(".sheet").getBoundingClientRect().right + 1)
    .map(({textContent}) => textContent)"""
IS_UNCOVERED = """(element) => { const {left, top, right, bottom} = element.getBoundingClientRect();
    return [top + 4, bottom - 4].every((y) => element.contains(document.elementFromPoint((left + right) / 2, y))); }"""


@contextmanager
def chromium(require, *switches):
    """Yields a browser context."""
    with launched(require(installed_chromium(), "Chromium or Chrome on PATH"), *switches) as context:
        expect.set_options(timeout=PATIENCE * 1000)
        yield context


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def log_in(page, name, password):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    button(page, "Log in").click()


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


def in_reach(locator):
    """It is on screen as the page is scrolled now, and nothing lies over it."""
    return locator.evaluate(IS_UNCOVERED)


def check_accessible(page, name="page"):
    """In both colour schemes axe finds nothing serious, and at three sizes nothing leaves its card or the screen.

    With WATCHWORD_SCREENSHOTS set to a folder, it saves a picture of each there.
    """
    if page.evaluate("typeof axe") == "undefined":
        page.evaluate(AXE.read_text())
    size_before, faults = page.viewport_size, []
    for device, size in {"desktop": DESKTOP, "phone": PHONE, "landscape": LANDSCAPE}.items():
        page.set_viewport_size(size)
        for scheme in ["light"] if size == LANDSCAPE else ["dark", "light"]:
            page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
            # What is laid out by script takes a frame to follow.
            page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
            if folder := os.environ.get("WATCHWORD_SCREENSHOTS"):
                page.screenshot(path=f"{folder}/{name}-{device}-{scheme}.png", full_page=True)
            if size != LANDSCAPE:
                faults += [f"{device}, {scheme}: {fault}" for fault in page.evaluate(SERIOUS_FAULTS)]
        faults += [f"{device}: {tag} scrolls sideways" for tag in page.evaluate(SIDEWAYS_SCROLLERS)]
        faults += [f"{device}: “{text}” leaves its card" for text in page.evaluate(OUT_OF_THEIR_CARDS)]
    page.set_viewport_size(size_before)
    assert not faults, "\n".join([name, *faults])
