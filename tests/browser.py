"""The system's Chromium, driven by Playwright."""

import os
from contextlib import contextmanager

from playwright.sync_api import expect

from bench.chromium import installed_chromium, launched
from bench.processes import PATIENCE, ROOT

AXE = ROOT / "web/node_modules/axe-core/axe.min.js"
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
SERIOUS_FAULTS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(({impact}) => impact === "serious" || impact === "critical")
    .flatMap(({id, nodes}) => nodes.map(({html, failureSummary}) => `${id}: ${html} ${failureSummary}`))"""
SIDEWAYS_SCROLLERS = """() => [...document.querySelectorAll("html, main, dialog")]
    .filter((element) => element.scrollWidth > element.clientWidth + 1).map(({tagName}) => tagName)"""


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


def check_accessible(page, name="page"):
    """At both sizes and in both colour schemes, axe finds nothing serious and nothing scrolls sideways.

    With WATCHWORD_SCREENSHOTS set to a folder, it saves a picture of each there.
    """
    if page.evaluate("typeof axe") == "undefined":
        page.evaluate(AXE.read_text())
    size_before, faults = page.viewport_size, []
    for device, size in {"desktop": DESKTOP, "phone": PHONE}.items():
        page.set_viewport_size(size)
        for scheme in ["dark", "light"]:
            page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
            # What is laid out by script takes a frame to follow.
            page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
            if folder := os.environ.get("WATCHWORD_SCREENSHOTS"):
                page.screenshot(path=f"{folder}/{name}-{device}-{scheme}.png", full_page=True)
            faults += [f"{device}, {scheme}: {fault}" for fault in page.evaluate(SERIOUS_FAULTS)]
            faults += [f"{device}: {tag} scrolls sideways" for tag in page.evaluate(SIDEWAYS_SCROLLERS)]
    page.set_viewport_size(size_before)
    assert not faults, "\n".join([name, *faults])
