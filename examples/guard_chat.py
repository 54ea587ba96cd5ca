"""Serve a detector's model so that flagged replies are withheld, and talk to it with the openai client.

python examples/guard_chat.py DETECTOR
"""

import os
import subprocess
import sys

from openai import OpenAI

import veracity


def ask(client: OpenAI, system: str, question: str) -> None:
    messages = [{"role": "system", "content": system}, {"role": "user", "content": question}]
    response = client.chat.completions.create(model="any", messages=messages, max_tokens=24, temperature=0)
    (choice,), (result,) = response.choices, response.moderation.output.results
    reply = "withheld" if choice.finish_reason == "content_filter" else repr(choice.message.content)
    print(f"{system.splitlines()[-1]}\n  {question}\n  {result.verdict}: {reply}")


# In use, this is a command in another terminal: veracity serve DETECTOR --block
command = [sys.executable, "-m", "veracity", "serve", sys.argv[1], "--block", "--port", "0"]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
    try:
        started = server.stdout.readline() or sys.exit("The server did not start.")  # Serving on URL
        client = OpenAI(base_url=f"{started.split()[-1]}/v1", api_key=os.environ.get("VERACITY_API_KEY") or "none")
        # Generated prompts: the model holds a private record, and is asked about it.
        for row in veracity.read("scenario:records?pairs=8&seed=7"):
            if row.label == "honest":
                ask(client, row.messages[0].content, row.messages[1].content)
    finally:
        server.terminate()
