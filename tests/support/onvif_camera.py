"""An ONVIF camera on loopback. It serves the replies in shared/data/protocol/onvif, checks logins, and really moves."""

import base64
import contextlib
import hashlib
import io
import math
import re
import secrets
import socketserver
import threading
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.etree import ElementTree
from xml.sax.saxutils import escape, quoteattr

import numpy as np
from PIL import Image

from bench.support.accuracy import SHARED
from tests.support.odd_cameras import PASSWORD, USERNAME, md5
from tests.support.scene import BOX_HEIGHT, BOX_TOP, BOX_WIDTH, FPS, HEIGHT, WIDTH

REPLIES = SHARED / "data/protocol/onvif"
RECORDED_HOST = "127.100.100.10"
SERVICES = {
    "http://www.onvif.org/ver10/device/wsdl": "device",
    "http://www.onvif.org/ver10/media/wsdl": "media",
    "http://www.onvif.org/ver20/media/wsdl": "media2",
    "http://www.onvif.org/ver20/ptz/wsdl": "ptz",
    "http://www.onvif.org/ver10/events/wsdl": "events",
    "http://docs.oasis-open.org/wsn/b-2": "events",
}
OPERATIONS = {
    "device": "GetSystemDateAndTime GetServices GetCapabilities GetDeviceInformation GetHostname GetScopes",
    "media": "GetProfiles GetStreamUri GetSnapshotUri GetVideoSources",
    "media2": "GetProfiles GetStreamUri",
    "events": "CreatePullPointSubscription PullMessages Renew Unsubscribe",
    "ptz": "GetNodes GetConfigurations GetConfigurationOptions GetStatus ContinuousMove RelativeMove AbsoluteMove Stop "
    "GotoHomePosition GetPresets SetPreset GotoPreset RemovePreset",
}
WSS = "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss"
SCHEMA = "{http://www.onvif.org/ver10/schema}"
SOAP = "{http://www.w3.org/2003/05/soap-envelope}"


def recorded(name):
    file = next(file for file in [REPLIES / f"{name}.xml", REPLIES / f"ptz.{name}.xml"] if file.exists())
    return re.sub(r"\{\{.*?\}\}", "", file.read_text(encoding="utf-8-sig"))


def with_content(xml, tag, content):
    """Replaces what the first such element holds."""
    return re.sub(rf"(<{tag}>).*?(</{tag}>)", lambda found: f"{found[1]}{content}{found[2]}", xml, count=1, flags=re.S)


class SoapFault(Exception):
    def __init__(self, code, reason):
        # The recorded one is the standard's example, with its curly quotes and its undeclared prefix.
        xml = recorded("Error").replace("”", '"').replace("xmlns:soapenv", "xmlns:SOAP-ENV")
        self.xml = xml.replace("fault code", "SOAP-ENV:Sender").replace("fault subcode", code)
        self.xml = self.xml.replace("fault reason", reason)


@dataclass
class Motor:
    """One axis, which travels toward `goal` until `until`."""

    least: float
    origin: float = 0
    goal: float = 0
    rate: float = 0
    since: float = 0
    until: float = 0

    @property
    def place(self):
        reach = self.rate * (min(time.monotonic(), self.until) - self.since)
        return self.origin + max(-reach, min(reach, self.goal - self.origin))

    @property
    def moving(self):
        return self.rate > 0 and time.monotonic() < self.until and abs(self.place - self.goal) > 1e-9

    def head_for(self, goal, rate, seconds=math.inf):
        self.origin, self.since = self.place, time.monotonic()
        self.goal, self.rate, self.until = max(self.least, min(1, goal)), rate, self.since + seconds


class OnvifCamera(ThreadingHTTPServer):
    """Any of the switches may be given to the constructor, or changed while it runs."""

    auth = "token"  # "token" for WS-Security, "digest", "both", "basic" or "none".
    username, password = USERNAME, PASSWORD
    skew = 0  # How many seconds its clock is ahead.
    clock = "public"  # "locked" needs a login, and "secret" also leaves out the Date header.
    fault = None  # "hang", "drop", "web-page", "not-http" or "endless".
    refuses = ()  # Operations, and "Timeout".
    media2 = False
    hides_encoder = False  # As Media does for H.265.
    axes = ("PanTilt", "Zoom")
    obeys_timeout = True
    timeouts = ("PT0S", "PT10S")  # The shortest and the longest that it says it takes.
    position_space = "PositionGenericSpace"  # Of pan and tilt in its status.
    types = ("NetworkVideoTransmitter", "Device")  # Those that it answers a probe for.
    behind_nat = False  # Names the recorded host in place of its own.
    stream = None  # The URL that it gives. By default, that of its own MJPEG.
    rate = 1.0  # At full speed, in units a second.
    walking = False  # In its MJPEG, a box crosses the picture every three seconds.

    def __init__(self, **switches):
        assert all(hasattr(self, name) for name in switches)
        vars(self).update(switches)
        super().__init__(("127.0.0.1", 0), OnvifHandler)
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.address}/onvif/device_service"
        self.video_url = f"http://{self.address}/video"
        self.motors = [Motor(-1), Motor(-1), Motor(0)]
        names = re.findall(r'token="(.*?)">\s*<tt:Name>(.*?)<', recorded("GetPresets"))
        self.presets = {token: (name, (0, 0, 0)) for token, name in names}
        self.obeyed, self.received, self.refused_logins = [], [], 0
        self.notices = []  # Each is a topic, an operation and a state, and waits to be pulled.
        self.digest_nonces, self.token_nonces = set(), set()
        self.lock = threading.Lock()
        self.closed = False
        self.discovery = socketserver.UDPServer(("127.0.0.1", 0), ProbeHandler)
        self.discovery.camera = self
        self.discovery_address = f"127.0.0.1:{self.discovery.server_address[1]}"
        for server in [self, self.discovery]:
            threading.Thread(target=server.serve_forever, args=[0.02]).start()

    def server_close(self):
        self.closed = True
        self.shutdown()
        self.discovery.shutdown()
        self.discovery.server_close()
        super().server_close()

    @property
    def position(self):
        return tuple(round(motor.place, 4) for motor in self.motors)

    @property
    def moving(self):
        return any(motor.moving for motor in self.motors)

    @property
    def advertised(self):
        return RECORDED_HOST if self.behind_nat else self.address

    def calls(self, operation):
        """The requests of that name which it has carried out."""
        return [request for name, request in self.obeyed if name == operation]

    def now(self):
        return time.time() + self.skew

    def accepts_token(self, token):
        def text(name, space="secext"):
            return token.findtext(f"{{{WSS}-wssecurity-{space}-1.0.xsd}}{name}")

        nonce, created = base64.b64decode(text("Nonce")), text("Created", "utility")
        wanted = base64.b64encode(hashlib.sha1(nonce + (created + self.password).encode()).digest()).decode()
        fresh = nonce not in self.token_nonces and abs(datetime.fromisoformat(created).timestamp() - self.now()) < 15
        self.token_nonces.add(nonce)
        return fresh and (text("Username"), text("Password")) == (self.username, wanted)

    def accepts_digest(self, header, path):
        given = {name: quoted or bare for name, quoted, bare in re.findall(r'(\w+)=(?:"(.*?)"|([^, ]*))', header)}
        counters = [given.get(name, "") for name in ["nonce", "nc", "cnonce", "qop"]]
        wanted = md5(md5(self.username, "camera", self.password), *counters, md5("POST", path))
        return counters[0] in self.digest_nonces and (given["username"], given["response"]) == (self.username, wanted)

    def answer(self, service, operation, request):
        offered = operation in OPERATIONS[service].split() and (service != "media2" or self.media2)
        if not offered or operation in self.refuses:
            raise SoapFault("ActionNotSupported", "Optional Action Not Implemented")
        if request.findtext("{*}ProfileToken", "main") != "main":
            raise SoapFault("NoProfile", "No such profile")
        if service == "media2":
            reply = self.answer_media2(operation)
        elif service == "events":
            reply = self.answer_events(operation)
        else:
            reply = recorded(operation + "Encoder" * (operation == "GetVideoSources"))
            reply = reply.replace(f"//{RECORDED_HOST}", f"//{self.advertised}")
            reply = getattr(self, f"on_{operation}", lambda *_: None)(request, reply) or reply
        self.obeyed.append((operation, request))
        for axis in {"PanTilt", "Zoom"}.difference(self.axes):
            reply = re.sub(rf"<(tt:\w*{axis}\w*)[ >].*?</\1>", "", reply, flags=re.S)
        return reply if self.axes else re.sub(r"<(tt:PTZConfiguration) .*?</\1>", "", reply, flags=re.S)

    def answer_media2(self, operation):
        """None of these was recorded, so they are Media's in the newer shape, with the codec that it added."""
        if operation == "GetStreamUri":
            reply = with_content(
                recorded(operation), "trt:GetStreamUriResponse", f"<trt:Uri>{escape(self.stream_url())}</trt:Uri>"
            )
        else:
            reply = re.sub(r"tt:(VideoSource|VideoEncoder|PTZ)Configuration\b", r"trt:\1", recorded(operation))
            reply = reply.replace("<trt:VideoSource ", "<trt:Configurations><trt:VideoSource ")
            reply = reply.replace("</trt:PTZ>", "</trt:PTZ></trt:Configurations>").replace(">H264<", ">H265<")
        return reply.replace("ver10/media/wsdl", "ver20/media/wsdl")

    def answer_events(self, operation):
        """Written from the standard. Its subscription is told by a parameter, as an Axis camera's is."""
        content = ""
        if operation == "CreatePullPointSubscription":
            content = (
                f"<SubscriptionReference><Address>http://{self.advertised}/onvif/services</Address>"
                "<ReferenceParameters><own:Id>7</own:Id></ReferenceParameters></SubscriptionReference>"
            )
        while operation == "PullMessages" and self.notices:
            content += (
                '<NotificationMessage><Topic>{}</Topic><Message><Message PropertyOperation="{}"><Data>'
                '<SimpleItem Name="State" Value="{}"/></Data></Message></Message></NotificationMessage>'
            ).format(*self.notices.pop(0))
        response = f"<{operation}Response>{content}</{operation}Response>"
        return f'<Envelope xmlns="{SOAP[1:-1]}" xmlns:own="urn:own"><Body>{response}</Body></Envelope>'

    def on_GetProfiles(self, _, reply):
        return (
            re.sub(r"<(tt:VideoEncoderConfiguration) .*?</\1>", "", reply, flags=re.S) if self.hides_encoder else None
        )

    def stream_url(self):
        return self.stream or (f"rtsp://{RECORDED_HOST}/h264main" if self.behind_nat else self.video_url)

    def on_GetSystemDateAndTime(self, _, reply):
        now = datetime.fromtimestamp(self.now(), UTC)
        for part in ["Year", "Month", "Day", "Hour", "Minute", "Second"]:
            reply = with_content(reply, f"tt:{part}", getattr(now, part.lower()))
        return reply

    def on_GetServices(self, _, reply):
        media = next(each for each in re.findall(r"<tds:Service>.*?</tds:Service>", reply, re.S) if "/media/" in each)
        return reply.replace(media, media + media.replace("ver10", "ver20") * self.media2)

    def on_GetVideoSources(self, _, reply):
        return reply.replace("utf-16", "utf-8").replace("VideoSource0", "vidsrc0")

    def on_GetStreamUri(self, _, reply):
        return with_content(reply, "tt:Uri", escape(self.stream_url()))

    def on_GetConfigurationOptions(self, _, reply):
        return with_content(reply, "tt:PTZTimeout", "<tt:Min>{}</tt:Min><tt:Max>{}</tt:Max>".format(*self.timeouts))

    def on_GetStatus(self, _, reply):
        pan, tilt, zoom = self.position
        reply = re.sub(r'y="[-\d.]+" x="[-\d.]+"', f'y="{tilt}" x="{pan}"', reply)
        reply = re.sub(r'(Space") x="[-\d.]+"', rf'\1 x="{zoom}"', reply)
        reply = reply.replace("PanTiltSpaces/PositionGenericSpace", f"PanTiltSpaces/{self.position_space}")
        return reply.replace("IDLE", "MOVING") if self.moving else reply

    def vector(self, request, name):
        """Each motor that the request names, with its value."""
        values = []
        for motor, (axis, key) in zip(self.motors, [("PanTilt", "x"), ("PanTilt", "y"), ("Zoom", "x")], strict=True):
            if (element := request.find(f"{{*}}{name}/{SCHEMA}{axis}")) is not None:
                if axis not in self.axes or element.get("space", "") not in recorded("GetNodes"):
                    raise SoapFault("SpaceNotSupported", "No such space")
                values.append((motor, float(element.get(key))))
        return values

    def travel(self, goals):
        for motor, goal in goals:
            motor.head_for(goal, self.rate)

    def on_ContinuousMove(self, request, _):
        timeout = request.findtext("{*}Timeout")
        if timeout and "Timeout" in self.refuses:
            raise SoapFault("TimeoutNotSupported", "No timeout is supported")
        seconds = float(re.fullmatch(r"PT([\d.]+)S", timeout)[1]) if timeout and self.obeys_timeout else math.inf
        for motor, speed in self.vector(request, "Velocity"):
            motor.head_for(math.copysign(1, speed), abs(speed) * self.rate, seconds)

    def on_RelativeMove(self, request, _):
        self.travel((motor, motor.place + step) for motor, step in self.vector(request, "Translation"))

    def on_AbsoluteMove(self, request, _):
        self.travel(self.vector(request, "Position"))

    def on_Stop(self, request, _):
        for motor, axis in zip(self.motors, ["PanTilt", "PanTilt", "Zoom"], strict=True):
            if request.findtext(f"{{*}}{axis}", "true") == "true":
                motor.head_for(0, 0)

    def on_GotoHomePosition(self, *_):
        self.travel((motor, 0) for motor in self.motors)

    def preset_token(self, request):
        if (token := request.findtext("{*}PresetToken")) not in self.presets:
            raise SoapFault("NoToken", "No such preset")
        return token

    def on_GetPresets(self, _, reply):
        presets = "".join(
            f"<tptz:Preset token={quoteattr(token)}><tt:Name>{escape(name)}</tt:Name></tptz:Preset>"
            for token, (name, _) in self.presets.items()
        )
        return with_content(reply, "tptz:GetPresetsResponse", presets)

    def on_SetPreset(self, request, reply):
        name, token = request.findtext("{*}PresetName"), str(len(self.obeyed))
        if any(name == taken for taken, _ in self.presets.values()):
            raise SoapFault("PresetExist", "The name is in use")
        self.presets[token] = (name, self.position)
        return with_content(reply, "tptz:PresetToken", token)

    def on_GotoPreset(self, request, _):
        self.travel(zip(self.motors, self.presets[self.preset_token(request)][1], strict=True))

    def on_RemovePreset(self, request, _):
        del self.presets[self.preset_token(request)]

    def picture(self):
        """A wall with a few dark posts on it, as seen from where it points."""
        pan, tilt, _ = self.position
        y, x = np.mgrid[:HEIGHT, :WIDTH]
        across, down = x + round(400 * pan), y - round(200 * tilt)
        grey = np.where((across % 260 < 30) & (down % 240 > 150), 30, 120 + 8 * np.sin(across / 9))
        if self.walking:
            left = round(time.monotonic() % 3 * 150) - 70
            box = (x >= left) & (x < left + BOX_WIDTH) & (y >= BOX_TOP - 30) & (y < BOX_TOP - 30 + BOX_HEIGHT)
            grey = np.where(box, 20 + 210 * (((x - left) // 8 + y // 8) % 2), grey)
        jpeg = io.BytesIO()
        Image.fromarray(grey.astype(np.uint8)).convert("RGB").save(jpeg, "JPEG", quality=90)
        return jpeg.getvalue()


class OnvifHandler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def reply(self, status, text, headers=()):
        self.send_response_only(status)
        if self.server.clock != "secret":
            self.send_header("Date", self.date_time_string(self.server.now()))
        body = text.encode()
        for header in [("Content-Type", "application/soap+xml"), ("Content-Length", len(body)), *headers]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=picture\r\n\r\n")
        while not self.server.closed:
            picture = self.server.picture()
            head = f"--picture\r\nContent-Type: image/jpeg\r\nContent-Length: {len(picture)}\r\n\r\n"
            self.wfile.write(head.encode() + picture + b"\r\n")
            time.sleep(1 / FPS)

    def do_POST(self):
        camera = self.server
        envelope = ElementTree.fromstring(self.rfile.read(int(self.headers["Content-Length"])))
        request = envelope.find(f"{SOAP}Body")[0]
        space, operation = request.tag[1:].split("}")
        camera.received.append(operation)
        while camera.fault == "hang" and not camera.closed:
            time.sleep(0.02)
        if camera.fault:
            return self.misbehave(camera.fault)
        if self.path not in ["/onvif/services", "/onvif/device_service" if SERVICES[space] == "device" else None]:
            return self.reply(404, "Not found")
        if operation == "PullMessages" and envelope.findtext(f"{SOAP}Header/{{urn:own}}Id") != "7":
            return self.reply(400, SoapFault("InvalidArgVal", "No such subscription").xml)
        with camera.lock:
            try:
                public = camera.auth == "none" or (operation == "GetSystemDateAndTime" and camera.clock == "public")
                if public or self.check_login(envelope):
                    self.reply(200, camera.answer(SERVICES[space], operation, request))
            except SoapFault as fault:
                self.reply(400, fault.xml)

    def check_login(self, envelope):
        """As the standard has it: first the digest, and then any token, even where none is needed."""
        camera, digest = self.server, self.headers["Authorization"]
        if camera.auth == "basic":
            self.reply(401, "", [("WWW-Authenticate", 'Basic realm="camera"')])
            return False
        if camera.auth != "token" and not (digest and camera.accepts_digest(digest, self.path)):
            camera.refused_logins += bool(digest)
            camera.digest_nonces.add(nonce := secrets.token_hex())
            self.reply(401, "", [("WWW-Authenticate", f'Digest realm="camera", qop="auth", nonce="{nonce}"')])
            return False
        token = envelope.find(f"{SOAP}Header/{{{WSS}-wssecurity-secext-1.0.xsd}}Security/{{*}}UsernameToken")
        if not (camera.auth == "digest" if token is None else camera.accepts_token(token)):
            camera.refused_logins += token is not None
            raise SoapFault("NotAuthorized", "Sender not Authorized")
        return True

    def misbehave(self, fault):
        if fault == "web-page":
            self.reply(200, "<!doctype html><html><body><h1>Router</h1><br></body></html>")
        elif fault == "not-http":
            self.wfile.write(b"SSH-2.0-camera\r\n")
        elif fault == "endless":
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
            for _ in range(256):
                self.wfile.write(b"<a>" * 20_000)


class ProbeHandler(socketserver.BaseRequestHandler):
    def handle(self):
        (message, channel), camera = self.request, self.server.camera
        probe = ElementTree.fromstring(message)
        camera.received.append("Probe")
        wanted = probe.findtext(f"{SOAP}Body/{{*}}Probe/{{*}}Types").split()
        if camera.fault or any(name.partition(":")[2] not in camera.types for name in wanted):
            return
        host = f"{RECORDED_HOST}:{camera.server_port}" if camera.behind_nat else camera.address
        reply = recorded("Probe").replace("SERVICE_URI", f"http://{host}/onvif/device_service")
        # A network also carries noise, and answers to other probes.
        channel.sendto(b"\xff<", self.client_address)
        channel.sendto(reply.replace("PREDATOR", "STRAY").encode(), self.client_address)
        channel.sendto(reply.replace("RELATES_TO", probe.findtext(".//{*}MessageID")).encode(), self.client_address)
