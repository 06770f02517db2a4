"""What the tests that ask and steer ONVIF cameras share."""

from bench.support.processes import wait_for
from bench.support.program import camera_path
from tests.support.odd_cameras import PASSWORD, USERNAME

LOGIN = {"username": USERNAME, "password": PASSWORD}
YEARS = 3 * 365 * 86400


def refusal(reply, status):
    assert reply.status_code == status, reply.text
    return reply.json()["error"]["message"]


class Pad:
    """Adds the camera to the server, and steers it."""

    def __init__(self, server, camera, **settings):
        self.server, self.id = server, f"ptz-{camera.server_port}"
        self.path = f"{camera_path(self.id)}/ptz"
        usual = {"url": camera.video_url, "onvif_url": camera.url, "enabled": False, **LOGIN}
        server.put(self.id, **usual | settings)

    def post(self, action, **body):
        return self.server.http.post(f"{self.path}/{action}", json=body or None)

    def do(self, action, **body):
        return self.post(action, **body).raise_for_status().json()

    def state(self):
        return self.server.get(self.path)

    def is_away(self):
        return self.server.get(camera_path(self.id)).get("away_from_home", False)

    def wait_for_rest(self):
        wait_for(lambda: not self.state()["moving"], "the camera to rest")


def reaches(camera, *position):
    wait_for(lambda: camera.position == position and not camera.moving, f"the camera to reach {position}")


def streams(server, address, **login):
    reply = server.http.post("/api/v1/onvif/streams", json={"address": address} | LOGIN | login).raise_for_status()
    assert PASSWORD not in reply.text
    return reply.json()
