"""A browser for each file of tests, and a page for each test."""

import pytest

from tests.support.browser import chromium


@pytest.fixture(scope="module")
def browser(require):
    with chromium(require) as context:
        yield context


@pytest.fixture
def page(browser):
    with browser.new_page() as opened:
        yield opened
