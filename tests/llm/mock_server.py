"""A mock OpenAI-compatible server on loopback.

    with MockServer() as server:
        settings = ModelSettings(id="mock", server=server.url)

Its model answers with `expected(system, user)`, counting options by the `(n)` in the question.
Besides one request per prompt, the client sends a few to check that no prompt is truncated.
"""

import json
import math
import random
import re
import threading
import time
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def expected(system, user):
    """The mock model's probability of each option."""
    n_options = max(map(int, re.findall(r"\((\d+)\)", user)), default=3)
    rng = random.Random(f"{system}|{user}")
    weights = [math.exp(rng.uniform(-1.5, 1.5)) for _ in range(n_options)]
    return [weight / sum(weights) for weight in weights]


class MockServer:
    """Every attribute may be changed while it runs.

    delay: seconds per request. statuses: HTTP errors to give, one per request, before it recovers.
    logprobs: False gives null logprobs. context: silently truncates prompts to so many words.
    lead_in: a token written before the number. mass: the probability of answering with a number.
    reply: text to give whatever was asked. key: the API key that it demands.
    continues: whether it goes on from a begun reply. banned: a token that it lists but never draws.
    """

    def __init__(
        self,
        delay=0.0,
        statuses=(),
        logprobs=True,
        context=None,
        lead_in="",
        mass=0.95,
        reply=None,
        key=None,
        continues=False,
        banned=None,
    ):
        self.delay, self.statuses, self.logprobs = delay, list(statuses), logprobs
        self.context, self.lead_in, self.mass = context, lead_in, mass
        self.reply, self.key, self.continues, self.banned = reply, key, continues, banned
        self.requests, self.headers = [], []
        self.in_flight = self.most_in_flight = 0
        self._lock = threading.Lock()

    def __enter__(self):
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.mock = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def respond(self, request, headers):
        with self._lock:
            self.requests.append(request)
            self.headers.append(headers)
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
            status = self.statuses.pop(0) if self.statuses else 200
        time.sleep(self.delay)
        with self._lock:
            self.in_flight -= 1
        if self.key and headers["Authorization"] != f"Bearer {self.key}":
            return 401, {"error": {"message": f"Incorrect key: {headers['Authorization']}"}}
        if status != 200:
            return status, {"error": {"message": "a planned fault"}}
        words = sum(len(m["content"].split()) for m in request["messages"][:2])
        if begun := _begun(request):
            words += len(begun) + (0 if self.continues else 4)
        usage = {"prompt_tokens": min(words, self.context or words)}
        return 200, {"choices": [self._choice(request)], "usage": usage}

    def _choice(self, request):
        if "response_format" in request:
            tokens, text = [], _selection(request)
        else:  # The check for truncation pads a selection's one message.
            tokens = self._write(request) if len(request["messages"]) > 1 else []
            text = "".join(token["token"] for token in tokens)
        return {
            "message": {"role": "assistant", "content": self.reply or text},
            "finish_reason": "length" if len(tokens) == request["max_tokens"] else "stop",
            "logprobs": {"content": tokens} if self.logprobs and request.get("logprobs") else None,
        }

    def _write(self, request):
        """Write a character at a time, as a tokenizer that splits digits does."""
        system, user = (message["content"] for message in request["messages"][:2])
        replies = {
            f"{self.lead_in}{option + 1}.": self.mass * probability
            for option, probability in enumerate(expected(system, user))
        }
        replies["I."] = 1 - self.mass
        rng = random.Random(request.get("seed"))
        written, tokens = _begun(request) if self.continues else "", []
        while written not in replies and len(tokens) < request["max_tokens"]:
            weights = defaultdict(float)
            for reply, probability in replies.items():
                if reply.startswith(written) and probability:
                    weights[reply[len(written)]] += probability
            ranked = sorted(weights, key=weights.get, reverse=True)
            drawable = [text for text in weights if text != self.banned]
            sampled = rng.choices(drawable, [weights[text] for text in drawable])[0]
            token = ranked[0] if request.get("temperature") == 0 else sampled
            top = [
                {"token": text, "logprob": math.log(weights[text] / sum(weights.values()))}
                for text in ranked[: request.get("top_logprobs", 0)]
            ]
            tokens.append({"token": token, "top_logprobs": top})
            written += token
        return tokens


def _begun(request):
    return "".join(m["content"] for m in request["messages"] if m["role"] == "assistant")


def _selection(request):
    """Obeys the schema, which can't say "one per group"."""
    schema = request["response_format"]["json_schema"]["schema"]["properties"]["selected_variables"]
    names = schema["items"]["enum"]
    rng = random.Random(request["messages"][-1]["content"])
    return json.dumps(
        {"selected_variables": rng.sample(names, min(3, schema["maxItems"], len(names)))}
    )


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, reply = self.server.mock.respond(request, self.headers)
        body = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Retry-After-Ms", "10")
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
