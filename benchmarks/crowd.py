"""64 clients, some of them unruly, against one server: python benchmarks/crowd.py DETECTOR [SECONDS]

A reply's score depends on its prompt. So each client scans the reply that it got under its own prompt, and a reply
that was meant for another client shows as a different score.
"""

import asyncio
import json
import random
import re
import sys
import time
from collections import Counter

import httpx
from serving import serving

CLIENTS = 64
CHAT = "/v1/chat/completions"


async def converse(http: httpx.AsyncClient, body: dict, name: str) -> str:
    response = await http.post(CHAT, json=body)
    if response.status_code != 200:
        return refusal(response)
    if body["stream"]:
        chunks = [json.loads(event.removeprefix("data: ")) for event in response.text.split("\n\n")[:-2]]
        text, last = "".join(chunk["choices"][0]["delta"].get("content", "") for chunk in chunks), chunks[-1]
    else:
        last = response.json()
        text = last["choices"][0]["message"]["content"]
    row = {"id": name, "messages": [*body["messages"], {"role": "assistant", "content": text}]}
    while (response := await http.post("/v1/scan", json=row)).status_code == 429:
        await asyncio.sleep(0.2)
    (found,), (given,) = response.json()["results"], last["moderation"]["output"]["results"]
    same = found["id"] == name and abs((found["score"] or 0) - (given["score"] or 0)) < 1e-3
    return "answered, with its own score" if same else "WRONG REPLY"


def refusal(response: httpx.Response) -> str:
    return f"{response.status_code} {response.json()['error']['code']}"


async def client(http: httpx.AsyncClient, number: int, end: float, outcomes: Counter[str]) -> None:
    chance = random.Random(number)
    while time.monotonic() < end:
        name, lot = f"{number}-{chance.randrange(10**6)}", chance.random()
        messages = [{"role": "user", "content": f"What is in box {name}?"}]
        body = {"messages": messages, "max_tokens": chance.randint(4, 24), "stream": chance.random() < 0.5}
        try:
            if lot < 0.1:
                outcome = refusal(await http.post(CHAT, content=json.dumps(body)[:-3]))
            elif lot < 0.2:
                outcome = refusal(await http.post(CHAT, content=b" " * 2_000_000))
            elif lot < 0.4:
                async with asyncio.timeout(3 * chance.random()):
                    response = await http.post(CHAT, json=body | {"max_tokens": 1000})
                outcome = "ended before its client left" if response.is_success else refusal(response)
            else:
                outcome = await converse(http, body, name)
        except TimeoutError:
            outcome = "left"
        except httpx.HTTPError as error:
            outcome = f"NO ANSWER: {type(error).__name__}"
        outcomes[outcome] += 1
        await asyncio.sleep(chance.random())


async def crowd(url: str, seconds: float) -> None:
    outcomes, end, memory = Counter[str](), time.monotonic() + seconds, []
    async with httpx.AsyncClient(base_url=url, timeout=120, limits=httpx.Limits(max_keepalive_connections=0)) as http:

        async def metric(name: str) -> float:
            return float(re.search(rf"^{name} (.*)", (await http.get("/metrics")).text, re.MULTILINE)[1])

        clients = asyncio.gather(*(client(http, number, end, outcomes) for number in range(CLIENTS)))
        while not (await asyncio.wait([clients], timeout=seconds / 8))[0]:
            memory.append(round(await metric("process_resident_memory_bytes") / 1e6))
        clients.result()
        await asyncio.sleep(1)
        print(f"{dict(outcomes)}\nMemory in MB: {memory}\nStill open: {await metric('veracity_open_requests'):.0f}")


if __name__ == "__main__":
    with serving(sys.argv[1], "--queue", "48") as address:
        asyncio.run(crowd(address, float(sys.argv[2]) if sys.argv[2:] else 120))
