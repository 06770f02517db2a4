"""The ways to a phone, on loopback: a real ntfy server, a push service with its browsers, and the chat services."""

import base64
import email
import json
import os
import threading
import time
from collections import namedtuple
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import http_ece
import httpx
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils

from bench.support.processes import Process, free_port, wait_for

Call = namedtuple("Call", "method path headers body")


class Ntfy(Process):
    """It has no upstream server. Without `attachments` it refuses uploads, as a new installation does."""

    def __init__(self, folder, attachments=True):
        address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{address}"
        settings = {"listen-http": address, "base-url": self.url, "visitor-request-limit-exempt-hosts": "127.0.0.1"}
        if attachments:
            settings["attachment-cache-dir"] = str(folder / "attachments")
        (folder / "ntfy.yml").write_text(json.dumps(settings))
        super().__init__("ntfy", "serve", "--config", folder / "ntfy.yml")
        wait_for(self._answers, "ntfy")

    def _answers(self):
        try:
            return httpx.get(f"{self.url}/v1/health", trust_env=False).is_success
        except httpx.TransportError:
            return False

    def messages(self, topic):
        lines = httpx.get(f"{self.url}/{topic}/json?poll=1", trust_env=False).raise_for_status().text.splitlines()
        return [json.loads(line) for line in lines]


class Services:
    """Stands in for push services, Telegram, Discord and Slack. `statuses` overrules the answer to a path."""

    def __init__(self):
        self.calls, self.statuses = [], {}
        services = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                call = Call(self.command, self.path, self.headers, self.rfile.read(int(self.headers["content-length"])))
                status, reply = services._answer(call)
                services.calls.append(call)
                self.send_response(status)
                self.end_headers()
                self.wfile.write(json.dumps(reply).encode())

            do_PATCH = do_POST

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.host}"
        threading.Thread(target=self._server.serve_forever, args=[0.05]).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, call):
        if call.path.startswith("/slack") and b"image_url" in call.body:
            return 400, "invalid_blocks"  # It cannot reach the picture.
        return self.statuses.get(call.path, 200), {"ok": True, "result": {"message_id": 71}, "id": "72"}

    def to(self, start):
        return [call for call in self.calls if call.path.startswith(start)]


def form_of(call):
    head = f"Content-Type: {call.headers['content-type']}\r\n\r\n".encode()
    parts = email.message_from_bytes(head + call.body).get_payload()
    return {part.get_param("name", header="content-disposition"): part.get_payload(decode=True) for part in parts}


def encoded(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def decoded(text):
    return base64.urlsafe_b64decode(text + "==")


class Device:
    """A browser that has subscribed with `server_key`."""

    def __init__(self, services, name, server_key):
        self._services, self.path, self._server_key = services, f"/push/{name}", server_key
        self._key, self._auth = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
        point = self._key.public_key().public_bytes(
            serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
        )
        self.endpoint = services.url + self.path
        self.subscription = {"endpoint": self.endpoint, "p256dh": encoded(point), "auth": encoded(self._auth)}

    @property
    def pushes(self):
        return [self._open(call) for call in self._services.to(self.path)]

    def _open(self, call):
        token, key = call.headers["authorization"].removeprefix("vapid t=").split(", k=")
        signed, _, signature = token.rpartition(".")
        halves = int.from_bytes(decoded(signature)[:32]), int.from_bytes(decoded(signature)[32:])
        signer = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), decoded(key))
        signer.verify(utils.encode_dss_signature(*halves), signed.encode(), ec.ECDSA(hashes.SHA256()))
        claims = json.loads(decoded(signed.split(".")[1]))
        assert (key, claims["aud"]) == (self._server_key, self._services.url) and 0 < claims[
            "exp"
        ] - time.time() < 86400
        assert call.headers["content-encoding"] == "aes128gcm" and int(call.headers["ttl"]) > 0
        return json.loads(http_ece.decrypt(call.body, private_key=self._key, auth_secret=self._auth))
