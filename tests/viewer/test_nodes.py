"""The viewer on a cluster, in Chromium, as a node dies."""

from playwright.sync_api import expect

from bench.support.footage import recorded_seconds, recordings
from bench.support.processes import wait_for
from tests.support.browser import button, check_accessible
from tests.support.scene import watching
from tests.viewer.test_live import expect_playing

# As a node does while it passes the camera on, and then no longer when HLS is tried.
REFUSE_FIRST_VIDEO_SOCKET = """let refused = 0; window.WebSocket = class extends WebSocket {
    constructor(url) { super(url.endsWith("/video") && refused++ === 0 ? `${url}/nothing` : url); } }"""


def node_entry(page, name):
    return page.locator(".entry").filter(has=page.get_by_role("heading", name=name))


def test_it_follows_a_camera_whose_node_dies(page, cluster, rtsp):
    nodes = cluster(2, cameras={"gate": watching(rtsp.url("h264"), record="continuous")})
    owner = nodes.owner("gate")
    other = nodes.any(but=owner)
    survivor = next(name for name in nodes.nodes if name != owner)

    page.goto(f"{other.origin}/#/diagnostics")
    expect(node_entry(page, owner)).to_contain_text("Up")
    expect(node_entry(page, survivor)).to_contain_text("This node")
    expect(page.get_by_role("heading", name=f"Figures of node “{survivor}”")).to_be_visible()
    expect(page.get_by_role("region", name="Cameras")).to_contain_text(f"Runs on node “{owner}”")
    expect(button(page, f"Forget {owner}")).to_have_count(0)

    page.goto(f"{other.origin}/#/cameras/gate")
    expect_playing(page, "mse")
    expect(page.locator(".status")).to_contain_text("Server FPS –")
    wait_for(lambda: recorded_seconds(other, "gate") > 3, "footage")
    start = recordings(other, "gate")[0]["start"]

    nodes.kill(owner)
    expect(page.locator('.problem[data-kind="node.down"]')).to_contain_text(owner)
    assert nodes.owner("gate") == survivor
    expect_playing(page, "mse")
    expect(page.locator(".status")).not_to_contain_text("Server FPS –")
    check_accessible(page, "node-down")

    page.goto(f"{other.origin}/#/history/gate?at={start}")
    expect(page.locator(".stage-notice")).to_contain_text(f"It is kept by “{owner}”")
    expect(page.locator(".timeline")).to_contain_text(f"Out of reach on node “{owner}”")
    expect(page.locator(".footage-lane .out-of-reach path")).to_be_visible()
    button(page, "Select range").click()
    expect(page.get_by_role("group", name="Selected range")).to_contain_text(f"out of reach on node “{owner}”")
    check_accessible(page, "out-of-reach")
    page.get_by_role("button", name="Next footage").click()
    expect(page.locator(".replay")).to_have_attribute("data-phase", "ready")

    page.get_by_role("link", name="Diagnostics").click()
    expect(node_entry(page, owner)).to_contain_text("Down")
    check_accessible(page, "nodes")
    button(page, f"Forget {owner}").click()
    button(page.get_by_role("dialog"), "Forget").click()
    expect(node_entry(page, owner)).to_have_count(0)
    expect(page.locator('.problem[data-kind="node.down"]')).to_have_count(0)
    assert {each["node"] for each in recordings(other, "gate")} == {survivor}


def test_a_socket_that_was_refused_once_takes_over_from_hls(page, serve, rtsp):
    server = serve(cameras={"gate": watching(rtsp.url("h264"))})
    page.add_init_script(REFUSE_FIRST_VIDEO_SOCKET)
    with page.expect_request("**/hls/index.m3u8"):
        page.goto(server.origin)
    expect_playing(page, "mse")
    expect(page.locator(".status")).not_to_contain_text("node")
