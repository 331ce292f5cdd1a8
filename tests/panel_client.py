"""Starts fanecu with its panel on a free port of loopback, and talks to its API."""
import http.client
import json
import subprocess

from harness import FANECU
from running import PATIENCE_S, Process, wait_until

# A node whose fan is on, and stays on, with nobody sending to it.
HOT_NODE = ("run", "-", "--input", "CoolantTemp=115", "--no-timeouts")


class Panel(Process):
    """Leaving its `with` block checks that it ends cleanly."""

    def __init__(self, *arguments, address="0"):
        super().__init__(FANECU, *arguments, "--http", address, stdout=subprocess.DEVNULL)
        self.url, self.host, port = self.err.wait_for(r"^panel on (http://(.+):(\d+)/)$").groups()
        self.port = int(port)

    def __exit__(self, *failure):
        try:
            self.stop()
        finally:
            super().__exit__()

    def request(self, method, path, body=None, headers=None):
        """Returns the response, with its body read into `text`."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        try:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            response.text = response.read().decode()
            return response
        finally:
            connection.close()

    def get(self, path="/api/state"):
        response = self.request("GET", path)
        assert response.status == 200, response.text
        return json.loads(response.text)

    def post(self, path, body, status=200, headers=None):
        response = self.request("POST", path, json.dumps(body) if isinstance(body, dict) else body,
                                {"Content-Type": "application/json", **(headers or {})})
        assert response.status == status, response.text
        return json.loads(response.text)

    def play(self, *steps):
        answer = self.post("/api/steps", {"steps": "\n".join(steps)})
        assert answer["failure"] is None
        return answer["state"]

    def wait_for(self, holds):
        return wait_until(lambda: holds(state := self.get()) and state, self.get)
