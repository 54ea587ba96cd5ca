"""From logits to tokens."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from veracity.errors import VeracityError

BLOCK = 256


def draw(
    logits: Tensor, rows: list[int], randoms: Sequence[np.random.Generator], temperature: float, top_p: float = 1
) -> list[int]:
    """A token for each of `rows` of `logits`, (rows, vocabulary), with that entry's own random numbers.

    One number picks a block of the vocabulary, and a second a token in it. That is faster than one running sum
    over the vocabulary, and has far fewer boundaries across which rounding could move a draw.
    """
    highest = logits.amax(dim=1, keepdim=True)
    if not highest.isfinite().all():
        raise VeracityError("the model's output is not finite: try --dtype float32")
    if temperature < torch.finfo(torch.float32).tiny:
        return logits.argmax(dim=1)[rows].tolist()
    whole_blocks = pad(logits.float(), (0, -logits.shape[1] % BLOCK), value=-torch.inf)
    mass = whole_blocks.sub_(highest).div_(temperature).exp_().view(len(logits), -1, BLOCK)
    if top_p < 1:
        _keep_nucleus(mass.view(len(logits), -1), top_p)
    shares = mass.new_tensor(1 - np.array([random.random(2) for random in randoms]))
    blocks = _invert(mass.sum(dim=2)[rows], shares[:, :1])
    return (blocks * BLOCK + _invert(mass[rows, blocks], shares[:, 1:])).tolist()


def _keep_nucleus(mass: Tensor, share: float) -> None:
    falling = mass.sort(dim=1, descending=True).values
    sums = falling.cumsum(dim=1)
    least = falling.gather(1, torch.searchsorted(sums, share * sums[:, -1:]))
    mass.masked_fill_(mass < least, 0)


def _invert(mass: Tensor, shares: Tensor) -> Tensor:
    """Where each row's running sum reaches its share, in (0, 1], of the total. Never at an entry without mass."""
    sums = mass.cumsum(dim=1)
    return torch.searchsorted(sums, shares * sums[:, -1:]).flatten()
