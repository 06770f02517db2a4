"""What alerts are sent to, on loopback: a Mosquitto broker with a subscriber, and a receiver of webhooks."""

import base64
import getpass
import hmac
import json
import re
import shutil
import threading
import time
from collections import namedtuple
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from bench.support.processes import PATIENCE, Process, free_port, output_of, wait_for

Message = namedtuple("Message", "topic payload retained")
Request = namedtuple("Request", "path headers payload signed status")


class Broker:
    """Keeps nothing over a restart. `login` and `tls` (a certificate and its key) apply to `url`, not our clients."""

    def __init__(self, folder, login=None, tls=None):
        self.port, self._own_port = free_port(), free_port()
        self.url = f"{'mqtts' if tls else 'mqtt'}://127.0.0.1:{self.port}"
        lines = [f"user {getpass.getuser()}", "per_listener_settings true", "max_queued_messages 0"]
        lines += [f"listener {self._own_port} 127.0.0.1", "allow_anonymous true", f"listener {self.port} 127.0.0.1"]
        if login:
            output_of("mosquitto_passwd", "-c", "-b", folder / "passwords", *login)
        lines.append(f"password_file {folder / 'passwords'}" if login else "allow_anonymous true")
        if tls:
            lines += [f"certfile {tls[0]}", f"keyfile {tls[1]}"]
        self._file = folder / f"mosquitto-{self.port}.conf"
        self._file.write_text("\n".join(lines) + "\n")
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        environment = Path(shutil.which("mosquitto_sub")).parent.parent
        self.server = Process(environment / "sbin/mosquitto", "-c", self._file)
        self.server.wait_for_log(" running")

    def stop(self):
        self.server.process.kill()
        self.server.__exit__()

    @property
    def address(self):
        return ["-h", "127.0.0.1", "-p", self._own_port]

    def publish(self, topic, payload, retain=False):
        output_of("mosquitto_pub", *self.address, "-q", 1, "-t", topic, "-m", payload, *(["-r"] if retain else []))

    def subscribe(self):
        return Subscriber(self)

    def retained(self):
        with self.subscribe() as subscriber:
            return {each.topic: each.payload for each in subscriber.messages() if each.retained}


class Subscriber(Process):
    """Hears every topic, and has had the retained messages once it is made."""

    def __init__(self, broker):
        super().__init__("mosquitto_sub", *broker.address, "-t", "#", "-F", "%r %x %t")
        mark = f"subscribed/{self.process.pid}"
        wait_for(lambda: broker.publish(mark, "?") or self.messages(mark), "the subscription")

    def messages(self, topics="#"):
        """`topics` is an MQTT filter."""
        wanted = re.escape(topics).replace(r"\+", "[^/]*").replace(r"\#", ".*")
        found = re.findall(rf"^([01]) ([0-9a-f]*) ({wanted})\n", self.log, re.MULTILINE)
        return [Message(topic, bytes.fromhex(payload), retained == "1") for retained, payload, topic in found]

    def texts(self, topics):
        return [each.payload.decode() for each in self.messages(topics)]

    def json(self, topics):
        return [json.loads(text) for text in self.texts(topics) if text]

    def wait_until(self, topic, text):
        wait_for(lambda: self.texts(topic)[-1:] == [text], f"{text!r} on {topic}")


def is_signed(secret, headers, body):
    """By the Standard Webhooks specification."""
    key = base64.b64decode(secret.removeprefix("whsec_")) if secret.startswith("whsec_") else secret.encode()
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    signature = "v1," + base64.b64encode(hmac.digest(key, signed, "sha256")).decode()
    fresh = abs(time.time() - int(headers["webhook-timestamp"])) < 300
    return fresh and signature in headers["webhook-signature"].split()


class WebhookReceiver:
    """Answers with `status` and `headers`, or 401 to a wrong signature. With no status it never answers."""

    def __init__(self, status=204, headers=None, port=0, secret=None):
        self.status, self.headers, self.requests = status, headers or {}, []
        self.secret = secret or "whsec_" + base64.b64encode(bytes(range(32))).decode()
        self._closing = threading.Event()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                receiver._answer(self)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/hook"
        threading.Thread(target=self._server.serve_forever, args=[0.05]).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def settings(self):
        return {"url": self.url, "secret": self.secret}

    @property
    def payloads(self):
        """Those that it accepted."""
        return [each.payload for each in self.requests if each.status in range(200, 300)]

    def _answer(self, handler):
        body = handler.rfile.read(int(handler.headers["content-length"]))
        signed = is_signed(self.secret, handler.headers, body)
        status = self.status if signed else 401
        self.requests.append(Request(handler.path, handler.headers, json.loads(body), signed, status))
        if status is None:
            self._closing.wait(PATIENCE)
            return
        handler.send_response(status)
        for name, value in self.headers.items():
            handler.send_header(name, value)
        handler.end_headers()
