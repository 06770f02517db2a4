"""Logging in, accounts, tokens and roles, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.accounts import PASSWORD, add_user, take_over
from tests.support.browser import button, log_in
from tests.support.drawing import enter
from tests.support.scene import watching

TOKEN = "the-token-of-the-server"


@pytest.fixture
def page(browser):
    browser.clear_cookies()
    with browser.new_page() as opened:
        yield opened


def from_menu(page, role, name):
    page.get_by_role("button", name="Account:").click()
    page.get_by_role(role, name=name).click()


def test_the_first_admin_adds_a_viewer_who_sees_one_camera_and_no_controls(page, serve, rtsp):
    server = serve(cameras={name: watching(rtsp.url("h264")) for name in ["gate", "yard"]})
    dialog = page.get_by_role("dialog")
    page.goto(server.origin)
    page.get_by_role("link", name="Accounts").click()
    button(page, "Create the first account").click()
    dialog.get_by_label("Name").fill(" ada ")
    dialog.get_by_label("Password").fill(PASSWORD)
    dialog.get_by_label("Repeat it").fill("something else")
    button(dialog, "Create account").click()
    expect(dialog.get_by_role("alert")).to_have_text("The two passwords differ.")
    dialog.get_by_label("Repeat it").fill(PASSWORD)
    page.keyboard.press("Enter")

    button(page, "Add account").click()
    dialog.get_by_label("Name").fill("guest")
    dialog.get_by_label("Password").fill(PASSWORD)
    dialog.get_by_label("All cameras").uncheck()
    dialog.get_by_label("gate").check()
    button(dialog, "Add account").click()
    expect(page.get_by_role("listitem").filter(has_text="guest")).to_contain_text("Viewer · Only “gate”")
    assert server.http.get("/api/v1/cameras").status_code == 401

    from_menu(page, "button", "Log out")
    log_in(page, "guest", "not the password")
    expect(page.get_by_role("alert")).to_have_text("The name or the password is wrong.")
    log_in(page, "guest", PASSWORD)
    expect(page.get_by_role("main")).to_contain_text("This page is for admins")
    page.get_by_role("link", name="Go to the cameras").click()
    expect(page.locator("[data-camera]")).to_have_attribute("data-camera", "gate")
    expect(page.locator(".picture[data-transport=mse]")).to_be_visible()
    expect(button(page, "Add camera")).to_have_count(0)
    page.get_by_role("link", name="gate", exact=True).click()
    expect(page.get_by_role("link", name="All cameras")).to_be_visible()
    for control in ["Record", "Stop", "Remove"]:
        expect(button(page, control)).to_have_count(0)
    expect(page.get_by_role("link", name="Alerts")).to_have_count(0)
    page.get_by_role("link", name="Diagnostics").click()
    expect(page.get_by_role("main")).to_contain_text("1 of 1 camera online")
    expect(page.get_by_role("main")).not_to_contain_text("yard")


def test_an_admin_of_one_camera_is_offered_nothing_that_is_refused(page, serve, rtsp):
    server = serve(cameras={name: watching(rtsp.url("h264")) for name in ["gate", "yard"]})
    take_over(server)
    add_user(server, "keeper", "admin", cameras=["gate"])
    page.goto(f"{server.origin}/#/cameras/gate")
    log_in(page, "keeper", PASSWORD)
    expect(button(page, "Stop")).to_be_visible()
    refused = []
    page.on("response", lambda response: response.status == 403 and refused.append(response.url))
    for link, shown in [(None, "Record"), ("Set up", "Draw a zone"), ("Tuning", "Hold"), ("General", "Stop")]:
        if link:
            page.get_by_role("link", name=link).click()
        expect(button(page, shown)).to_be_visible()
        expect(page.get_by_role("button", name=re.compile("^(Change source|Remove|Add camera)$"))).to_have_count(0)
        expect(page.get_by_role("link", name=re.compile("alert", re.IGNORECASE))).to_have_count(0)
    button(page, "Stop").click()
    expect(button(page, "Start")).to_be_visible()
    assert refused == []


def test_an_account_is_saved_without_undoing_what_another_tab_did(page, serve):
    server, dialog = serve(), page.get_by_role("dialog")
    take_over(server)
    add_user(server, "guest", "admin")
    page.goto(f"{server.origin}/#/accounts")
    log_in(page, "owner", PASSWORD)
    button(page, "Change guest").click()
    server.http.patch("/api/v1/users/guest", json={"role": "viewer"}).raise_for_status()
    enter(dialog.get_by_label("Password"), "battery staple")
    expect(page.get_by_role("listitem").filter(has_text="guest")).to_contain_text("Viewer")

    button(page, "Change guest").click()
    server.http.delete("/api/v1/users/guest").raise_for_status()
    enter(dialog.get_by_label("Password"), "battery staple")
    expect(dialog.get_by_role("alert")).to_contain_text("The account “guest” has been removed")


def test_a_token_is_shown_once_works_and_is_revoked(page, serve):
    server = serve()
    add_user(server, "ada", "admin")
    dialog = page.get_by_role("dialog")
    page.goto(f"{server.origin}/#/accounts")
    log_in(page, "ada", PASSWORD)
    button(page, "Add token").click()
    dialog.get_by_label("Label").fill("doorbell")
    dialog.get_by_label("Requests a minute").fill("600")
    button(dialog, "Make token").click()
    secret = dialog.locator("code").inner_text()
    button(dialog, "Done").click()

    def status():
        return server.http.get("/api/v1/cameras", headers={"Authorization": f"Bearer {secret}"}).status_code

    assert status() == 200
    expect(page.get_by_role("listitem").filter(has_text="doorbell")).to_contain_text("600 requests a minute")
    expect(page.locator("body")).not_to_contain_text(secret)
    button(page, "Revoke doorbell").click()
    button(dialog, "Revoke token").click()
    expect(page.get_by_role("main")).not_to_contain_text("doorbell")
    assert status() == 401


def test_a_password_is_changed_and_a_removed_account_is_sent_to_the_login(page, serve):
    server = serve(token=TOKEN)
    server.http.headers["Authorization"] = f"Bearer {TOKEN}"
    add_user(server, "ada", "admin")
    add_user(server, "guest")
    dialog = page.get_by_role("dialog")
    page.goto(server.origin)
    log_in(page, "guest", PASSWORD)
    from_menu(page, "button", "Change password")
    dialog.get_by_label("Current password").fill(PASSWORD)
    for label in ["New password", "Repeat it"]:
        dialog.get_by_label(label).fill("battery staple")
    button(dialog, "Save").click()
    expect(dialog).to_have_count(0)
    from_menu(page, "button", "Log out")
    log_in(page, "guest", "battery staple")
    expect(page.get_by_text("Ask an admin to add one")).to_be_visible()

    server.http.delete("/api/v1/users/guest").raise_for_status()
    expect(button(page, "Log in")).to_be_visible()


def test_the_token_of_the_server_logs_in(page, serve):
    page.goto(serve(token=TOKEN).origin)
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not this server's token")
    page.get_by_label("Token").fill(f" {TOKEN} ")
    page.keyboard.press("Enter")
    expect(button(page, "Add camera")).to_be_visible()


def test_it_says_that_wyoming_has_no_login(page, speech_server):
    page.goto(f"{speech_server.origin}/#/accounts")
    expect(page.get_by_role("main")).to_contain_text("Wyoming has no login")
