"""Sampling speed beside batched transformers `generate`, interleaved in one run.

Prompts are random tokens of one length, so they share no prefix and `generate` needs no padding. Both draw from the
whole distribution at temperature 1, and no reply ends early.
"""

import argparse
from functools import partial

import numpy as np
import torch
from timing import best_times, show

import veracity
from veracity.model import SMALL_MODEL
from veracity.model.generation import sample
from veracity.model.sampling import Sampling


def ours(model, prompts, sampling):
    return [reply.tokens for family in sample(model, list(prompts), sampling) for reply in family]


def generate(model, prompts, sampling):
    ids = torch.as_tensor(prompts, device=model.module.device)
    drawing = {"do_sample": True, "temperature": sampling.temperature, "top_k": 0, "top_p": 1.0}
    found = model.module.generate(
        input_ids=ids,
        attention_mask=torch.ones_like(ids),
        max_new_tokens=sampling.max_tokens,
        num_return_sequences=sampling.samples,
        repetition_penalty=1.0,
        **(drawing if sampling.temperature else {"do_sample": False}),
    )
    return found[:, ids.shape[1] :].tolist()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=SMALL_MODEL)
    for name, default in {"prompts": 4, "length": 300, "samples": 8, "tokens": 32, "rounds": 2}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()

    model = veracity.Model(options.model)
    model.module.generation_config.eos_token_id = model.tokenizer.eos_token = None
    prompts = np.random.default_rng(0).integers(model.tokenizer.vocab_size, size=(options.prompts, options.length))
    sampling = Sampling(samples=options.samples, max_tokens=options.tokens)

    greedy = prompts[:1], Sampling(max_tokens=8, temperature=0)  # this warms both up, too
    print(f"The same greedy reply: {ours(model, *greedy) == generate(model, *greedy)}")

    def whole(method):
        replies = method(model, prompts, sampling)
        assert list(map(len, replies)) == [options.tokens] * options.prompts * options.samples

    our_time, their_time = best_times({m: partial(whole, m) for m in (ours, generate)}, options.rounds).values()
    show(f"Seconds for {model}", ("Veracity", "generate", "Ratio"), [(our_time, their_time, their_time / our_time)])


if __name__ == "__main__":
    main()
