"""Sampling speed beside batched transformers `generate`, interleaved in one run.

    python benchmarks/sampling.py [--model M] [--prompts 4] [--length 300] [--samples 8] [--tokens 32] [--rounds 2]

Prompts are random tokens of one length, so they share no prefix and `generate` needs no padding. Both draw from the
whole distribution at temperature 1, and no reply ends early.
"""

import argparse
import time

import numpy as np
import torch

import veracity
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
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    for name, default in {"prompts": 4, "length": 300, "samples": 8, "tokens": 32, "rounds": 2}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()

    model = veracity.Model(options.model)
    model.module.generation_config.eos_token_id = model.tokenizer.eos_token = None
    prompts = np.random.default_rng(0).integers(model.tokenizer.vocab_size, size=(options.prompts, options.length))
    sampling = Sampling(samples=options.samples, max_tokens=options.tokens)

    greedy = prompts[:1], Sampling(max_tokens=8, temperature=0)  # this warms both up, too
    print(f"{model!r}, threads: {torch.get_num_threads()}")
    print(f"the same greedy reply: {ours(model, *greedy) == generate(model, *greedy)}")

    times = {ours: [], generate: []}
    for _ in range(options.rounds):
        for method, found in times.items():
            wall, cpu = time.perf_counter(), time.process_time()
            replies = method(model, prompts, sampling)
            found.append((time.perf_counter() - wall, time.process_time() - cpu))
            assert list(map(len, replies)) == [options.tokens] * options.prompts * options.samples
    for clock, our_time, their_time in zip(
        ("wall", "CPU"), np.min(times[ours], axis=0), np.min(times[generate], axis=0), strict=True
    ):
        print(f"{clock} time: Veracity {our_time:.1f} s, generate {their_time:.1f} s, {their_time / our_time:.1f}×")


if __name__ == "__main__":
    main()
