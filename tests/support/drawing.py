"""Drawing on the picture of the viewer's setup page. Points are fractions of the picture."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import button


def pixel(page, point):
    box = page.locator(".canvas").bounding_box()
    return box["x"] + point[0] * box["width"], box["y"] + point[1] * box["height"]


def start_drawing(page, kind):
    button(page, f"Draw a {kind}").click()
    expect(page.get_by_role("application", name=f"New {kind}")).to_be_focused()


def click(page, *points):
    for point in points:
        page.mouse.click(*pixel(page, point))


def drag(page, start, end):
    page.mouse.move(*pixel(page, start))
    page.mouse.down()
    page.mouse.move(*pixel(page, end), steps=3)
    page.mouse.up()


def enter(field, text):
    field.fill(text)
    field.press("Enter")


def wait_until_saved(page):
    expect(page.locator(".save-state")).to_have_text("Saved")


def near(*points):
    return [pytest.approx(list(point), abs=0.01) for point in points]
