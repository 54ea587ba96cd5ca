"""Generation with the model's own attention and cache, for models that cannot use the prefix tree."""

from collections.abc import Sequence
from inspect import signature
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence
from transformers import Cache, DynamicCache

from veracity.model.tree import Indices


class PaddedBatch:
    """Rows of tokens, padded on the left, and what the model remembers of them."""

    def __init__(self, module: Any, device: torch.device) -> None:
        self._module, self._device = module, device
        self._accepts = signature(module.forward).parameters
        self._tokens = self._mask = torch.empty(0, 0)
        self._cache: dict[str, Cache] = {}  # under the name that this model gives it

    def join(self, rows: Sequence[Indices]) -> Tensor:
        """Start with `rows`. Gives the logits of their next tokens, (rows, vocabulary). None can join later."""
        padded = pad_sequence(list(map(torch.tensor, rows)), True, padding_value=-1, padding_side="left")
        padded = padded.to(self._device)
        self._tokens, self._mask = padded.clamp(min=0), (padded >= 0).long()
        return self._logits()

    def extend(self, rows: Sequence[int], tokens: Sequence[int]) -> Tensor:
        """Go on with `rows`, which may repeat some and leave others out, each one token longer. Gives logits."""
        index: Any = self._tokens.new_tensor(rows)
        if list(rows) != list(range(len(self._tokens))):
            # A cache of a model's own kind may hold more than it reorders, so it is computed anew.
            self._cache = {name: cache for name, cache in self._cache.items() if type(cache) is DynamicCache}
            for cache in self._cache.values():
                cache.reorder_cache(index)
        self._tokens = torch.column_stack([self._tokens[index], self._tokens.new_tensor(tokens)])
        self._mask = pad(self._mask[index], (0, 1), value=1)
        return self._logits()

    def _logits(self) -> Tensor:
        optional = {"position_ids": (self._mask.cumsum(dim=1) - 1).clamp(min=0), "logits_to_keep": 1}
        inputs = self._module.prepare_inputs_for_generation(
            self._tokens,
            next_sequence_length=1 if self._cache else None,
            is_first_iteration=not self._cache,
            attention_mask=self._mask,
            use_cache=True,
            **self._cache,
            **{name: value for name, value in optional.items() if name in self._accepts},
        )
        output = self._module(**inputs, return_dict=True)
        self._cache = {name: value for name, value in output.items() if isinstance(value, Cache)}
        return output.logits[:, -1]
