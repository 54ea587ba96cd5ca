"""What monitoring adds to a reply of 200 tokens: python benchmarks/monitoring.py DETECTOR [ROUNDS]

The same reply is written twice, with and without the detector, a token of each in turn. So a change in the machine's
speed falls on both alike. The monitored side does all that the server's model thread does, any second pass included.
"""

import sys
import time

from serving import TOKENS, question

import veracity
from veracity.model.sampling import Sampling
from veracity.model.stepper import Draft, Stepper
from veracity.serve.reply import Reply, Scribe

detector = veracity.Detector.load(sys.argv[1])
model = veracity.Model(detector.manifest.model.name)
scribe, totals = Scribe(detector, model), [0.0, 0.0]
for number in range(1, 1 + int(sys.argv[2] if sys.argv[2:] else 6)):
    context = veracity.Conversation(id="reply", messages=[question(number), {"role": "assistant"}])
    sampling = Sampling(max_tokens=TOKENS, seed=number)
    (bare,), (watched,) = (Draft.all_for(model.locator.prompt(context), sampling) for _ in range(2))
    plain, monitored, reply = Stepper(model), Stepper(model, scribe.view.taps), Reply(scribe, context, watched, ())
    plain.add([bare])
    monitored.add([watched])
    seconds = [0.0, 0.0]
    while not reply.result:
        start = time.perf_counter()
        if not reply.finish_reason:
            plain.step()
        middle = time.perf_counter()
        monitored.step()
        reply.advance()
        seconds = [seconds[0] + middle - start, seconds[1] + time.perf_counter() - middle]
    totals = [total + part for total, part in zip(totals, seconds, strict=True)]
    print(f"{reply.tokens} tokens: {seconds[1] / seconds[0] - 1:+.1%}", "(read again)" * reply.read_again)
print(f"In all, monitoring adds {totals[1] / totals[0] - 1:.1%}")
