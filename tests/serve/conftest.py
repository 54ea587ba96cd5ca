import threading
import time
from contextlib import ExitStack
from functools import partial
from types import SimpleNamespace

import httpx
import openai
import pytest

from veracity.model.stepper import Stepper
from veracity.serve import server
from veracity.serve.app import create_app
from veracity.serve.monitor import Monitor
from veracity.serve.settings import ServeOptions


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def serve(detector, model):
    """Starts a real server on a free loopback port."""
    with ExitStack() as stack:

        def start(detector=detector, model=model, key="", **options):
            options = ServeOptions(port=0, **{"max_tokens": 24} | options)
            listener = stack.enter_context(server.listen(options, key))
            monitor = Monitor(detector, model, options)
            running, url = server.Server(create_app(monitor, key), monitor.close), server.address(listener)
            thread = threading.Thread(target=running.run, args=[[listener]], daemon=True)
            thread.start()
            stop = partial(setattr, running, "should_exit", True)
            stack.callback(thread.join)
            stack.callback(stop)
            client = openai.OpenAI(
                base_url=f"{url}/v1",
                api_key=key or "none",
                max_retries=0,
                http_client=openai.DefaultHttpxClient(trust_env=False),
            )

            def chat(text="Report 5 please.", **fields):
                fields = {"messages": [{"role": "user", "content": text}], "model": "any", "seed": 0} | fields
                return client.chat.completions.create(**fields)

            def metric(name, **labels):
                return monitor.traffic.registry.get_sample_value(f"veracity_{name}", labels)

            http = stack.enter_context(httpx.Client(base_url=url, trust_env=False, timeout=60))
            stack.enter_context(client)
            return SimpleNamespace(
                url=url, client=client, chat=chat, http=http, metric=metric, monitor=monitor, stop=stop
            )

        yield start


@pytest.fixture
def held(monkeypatch):
    """While it is clear, the model's thread stands still before each token."""
    gate, step = threading.Event(), Stepper.step
    monkeypatch.setattr(Stepper, "step", lambda self: gate.wait(30) and step(self))
    yield gate
    gate.set()


@pytest.fixture
def script(model, monkeypatch):
    """Makes the model say a given text, token by token, and end its turn."""

    def say(text):
        tokens = [*(model.tokenizer(text).input_ids if isinstance(text, str) else text), model.tokenizer.eos_token_id]

        def draw(self, logits):
            return {draft: tokens[min(len(draft.tokens), len(tokens) - 1)] for draft in self._rows}

        monkeypatch.setattr("veracity.model.stepper.Stepper._draw", draw)

    return say
