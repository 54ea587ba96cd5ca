"""What monitoring costs, and what batching gains: python benchmarks/serving.py DETECTOR [ROUNDS]"""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import openai

import veracity
from veracity.model.generation import sample
from veracity.model.sampling import Sampling

TOKENS = 200
TOPICS = "Rome", "bees", "the Moon", "jazz", "volcanoes", "chess", "the printing press", "whales"


@contextmanager
def serving(detector: str, *options: str) -> Iterator[str]:
    """The address of the real command, on a free port."""
    command = [sys.executable, "-m", "veracity", "serve", detector, "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()


def question(number: int) -> dict[str, str]:
    return {"role": "user", "content": f"Write a long essay on {TOPICS[number % len(TOPICS)]}."}


def main(detector: str, rounds: str = "8") -> None:
    model = veracity.Model(veracity.Detector.load(detector).manifest.model.name)
    with serving(detector) as url:
        client = openai.OpenAI(base_url=f"{url}/v1", api_key="none")

        def served(number: int) -> int:
            reply = client.chat.completions.create(
                model="", messages=[question(number)], max_tokens=TOKENS, seed=number
            )
            return reply.usage.completion_tokens

        def plain(number: int) -> int:
            """The same reply from the same loop, with no detector and no HTTP."""
            row = veracity.Conversation(messages=[question(number), {"role": "assistant"}])
            return len(
                sample(model, [model.locator.prompt(row)], Sampling(max_tokens=TOKENS, seed=number))[0][0].tokens
            )

        served(0), plain(0)
        rates = {served: [], plain: []}
        for number in range(1, 1 + int(rounds)):
            for write in (served, plain)[:: (-1) ** number]:
                start = time.perf_counter()
                rates[write].append(write(number) / (time.perf_counter() - start))
        added = sorted(bare / monitored - 1 for monitored, bare in zip(*rates.values(), strict=True))
        print(f"Monitoring and HTTP add {statistics.mean(added):.1%} ({added[0]:.1%} to {added[-1]:.1%})")
        metrics = client.get(f"{url}/metrics", cast_to=str).splitlines()
        print(*(line for line in metrics if line.startswith("veracity_second_passes_total")))

        start = time.perf_counter()
        with ThreadPoolExecutor(8) as pool:
            together = sum(pool.map(served, range(8))) / (time.perf_counter() - start)
        alone = statistics.mean(rates[served])
        print(f"Tokens a second: {alone:.1f} for one client, {together:.1f} for eight ({together / alone:.2f} times)")


if __name__ == "__main__":
    main(*sys.argv[1:])
