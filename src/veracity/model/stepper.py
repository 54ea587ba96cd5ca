"""The generation loop, one token at a time. Replies join and leave between steps."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from inspect import signature

import numpy as np
import torch
from torch import Tensor

from veracity.errors import VeracityError
from veracity.model import few_rows, tree
from veracity.model.attention import TREE_ATTENTION
from veracity.model.drawing import draw
from veracity.model.forward import SMALLEST_CHUNK
from veracity.model.model import Model
from veracity.model.padded_batch import PaddedBatch
from veracity.model.recorder import Recorder
from veracity.model.sampling import Sampling
from veracity.model.shared_batch import SharedBatch
from veracity.model.sites import Tap
from veracity.model.taps import borrowing, is_out_of_memory
from veracity.model.tree import Indices

# The most replies in a batch, and the most bytes of their keys and values.
CPU_BATCH = 128, 1 << 30
ACCELERATOR_BATCH = 256, 16 << 30

# Replies that share their prompt's keys also pass over each other's. These bound how many do, and their tokens.
FAMILY = 16, 1024


@dataclass(eq=False)
class Draft:
    """A reply in the writing."""

    prompt: Indices
    sampling: Sampling
    random: np.random.Generator
    tokens: list[int] = field(default_factory=list)
    activations: list[Tensor] = field(default_factory=list)
    """Pieces of (tokens, taps, width), if the stepper has taps: for the context, but for its last token."""

    @classmethod
    def all_for(cls, prompt: Indices, sampling: Sampling) -> list["Draft"]:
        """A reply's random numbers come from the seed, its prompt and its number alone."""
        seeds = ([sampling.seed, number, *prompt] for number in range(sampling.samples))
        return [cls(prompt, sampling, np.random.default_rng(seed)) for seed in seeds]

    @property
    def context(self) -> Indices:
        return np.array([*self.prompt.tolist(), *self.tokens])


class Stepper:
    """Writes on the drafts that it is given until they are removed. Drafts that agree so far are computed as one.

    Between steps, a draft's last token has not been read yet, and may be replaced.
    """

    def __init__(self, model: Model, taps: Sequence[Tap] = ()) -> None:
        self._model, self._recorder = model, Recorder(model.architecture, taps)
        # An adapter's layers sit inside the model that it wraps.
        self._module = getattr(model.module, "get_base_model", lambda: model.module)()
        if not self._module.can_generate():
            raise VeracityError(f"{model.name} has no output head, so it cannot write replies")
        architecture, config = model.architecture, model.architecture.config
        heads = getattr(config, "num_attention_heads", 1)
        width = architecture.width * (getattr(config, "num_key_value_heads", None) or heads) // heads
        self._most_drafts, most_bytes = CPU_BATCH if architecture.input_device.type == "cpu" else ACCELERATOR_BATCH
        self._most_tokens = most_bytes // (2 * model.depth * width * self._module.dtype.itemsize)
        self._chunk, self._slow_layers = model.forward.chunk, few_rows.slow_layers(self._module)

        takes_trees = {"position_ids", "logits_to_keep"} <= signature(self._module.forward).parameters.keys()
        self._longest_shared = architecture.batchable_length if takes_trees and model.forward.shares_prefixes else 0
        # Models that keep a state of their own kind may take padding for text.
        paddable = self._module._supports_default_dynamic_cache()
        self._longest_padded = min(architecture.batchable_length, architecture.context_length) if paddable else 0

        self._waiting: deque[Sequence[Draft]] = deque()  # in families, which have one context
        self._rows: dict[Draft, int] = {}  # the drafts under way, and their rows in the batch
        self._batch: SharedBatch | PaddedBatch

    def __bool__(self) -> bool:
        return bool(self._rows or self._waiting)

    def add(self, drafts: Iterable[Draft]) -> None:
        """They start, after those added before, when the batch has room."""
        self._waiting.extend(self._families(drafts))

    def remove(self, draft: Draft) -> None:
        if self._rows.pop(draft, None) is None:
            families = ([other for other in family if other is not draft] for family in self._waiting)
            self._waiting = deque(filter(None, families))

    def step(self) -> list[Draft]:
        """Append one token to each draft under way, and give those drafts.

        When memory runs out, they go on from where they were, in batches of half the size.
        """
        while True:
            joining = self._admit()
            drafts = [*self._rows, *(draft for family in joining for draft in family)]
            try:
                tokens = self._draw(self._logits(drafts[0], joining))
                break
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
            if len(drafts) == 1:
                raise VeracityError(f"a prompt of {len(drafts[0].prompt):,} tokens does not fit in memory")
            del self._batch
            self._most_drafts, self._chunk = len(drafts) // 2, max(SMALLEST_CHUNK, self._chunk // 2)
            drafts += [draft for family in self._waiting for draft in family]
            self._rows, self._waiting = {}, deque(self._families(drafts))
        for draft in drafts:
            draft.tokens.append(tokens[draft])
        return drafts

    def _draw(self, logits: Tensor) -> dict[Draft, int]:
        alike: dict[tuple[float, float], list[Draft]] = {}
        for draft in self._rows:
            alike.setdefault((draft.sampling.temperature, draft.sampling.top_p), []).append(draft)
        tokens: dict[Draft, int] = {}
        for manner, drafts in alike.items():
            used, rows = np.unique([self._rows[draft] for draft in drafts], return_inverse=True)
            own = logits[used] if len(used) < len(logits) else logits
            tokens.update(zip(drafts, draw(own, rows.tolist(), [d.random for d in drafts], *manner), strict=True))
        return tokens

    def _families(self, drafts: Iterable[Draft]) -> list[Sequence[Draft]]:
        """Long prompts first. Those of like length are in the order of their tree, so that prefixes meet in a batch."""
        alike: dict[bytes, list[Draft]] = {}
        for draft in drafts:
            alike.setdefault(draft.context.tobytes(), []).append(draft)

        def place(context: bytes) -> tuple[int, bytes]:
            return -(len(context).bit_length() if self._shares(alike[context][0]) else len(context)), context

        families: list[Sequence[Draft]] = []
        for group in map(alike.__getitem__, sorted(alike, key=place)):
            size = self._family_size(group[0])
            families += (group[start : start + size] for start in range(0, len(group), size))
        return families

    def _admit(self) -> list[Sequence[Draft]]:
        """The families that join now. They wait until the batch is half empty, so as to share one prefill."""
        if not self._waiting:
            return []
        size, first = len(self._rows), next(iter(self._rows), self._waiting[0][0])
        room = min(map(self._room, [first, *self._rows]))
        if size > (room // 2 if self._shares(first) else 0):
            return []
        joining: list[Sequence[Draft]] = []
        while self._waiting and self._go_together(first, self._waiting[0][0]):
            size, room = size + len(self._waiting[0]), min(room, self._room(self._waiting[0][0]))
            if size > room and (joining or self._rows):
                break
            joining.append(self._waiting.popleft())
        return joining

    def _logits(self, first: Draft, joining: list[Sequence[Draft]]) -> Tensor:
        """(rows, vocabulary). Gives each draft its row."""
        architecture, shares = self._model.architecture, self._shares(first)
        parts = []
        with borrowing(architecture, TREE_ATTENTION if shares else architecture.exact_attention), torch.no_grad():
            distinct: dict[tuple[int, int], int] = {}
            for draft, row in self._rows.items():
                self._rows[draft] = distinct.setdefault((row, draft.tokens[-1]), len(distinct))
            if distinct:
                with (
                    few_rows.split_by_thread(self._slow_layers, len(distinct)),
                    self._recorder.recording(1 if shares else len(distinct)) as found,
                ):
                    parts.append(self._batch.extend(*zip(*distinct, strict=True)))
                for hidden in found:
                    # A copy, since a model with a cache of its own kind may have read every row again.
                    newest = (hidden[0] if shares else hidden[:, -1].clone()).split(1)
                    for draft, row in self._rows.items():
                        draft.activations.append(newest[row])
            elif shares:
                self._batch = SharedBatch(
                    self._module, architecture.input_device, self._chunk, self._model.forward.tile
                )
            else:
                self._batch = PaddedBatch(self._module, architecture.input_device)
            if joining:
                self._rows |= {draft: row for row, family in enumerate(joining, len(distinct)) for draft in family}
                parts.append(self._join(joining, shares))
        return torch.cat(parts) if len(parts) > 1 else parts[0]

    def _join(self, families: list[Sequence[Draft]], shares: bool) -> Tensor:
        contexts = [family[0].context for family in families]
        with self._recorder.recording(1 if shares else len(contexts)) as found:
            logits = self._batch.join(contexts)
        for hidden in found:
            nodes = tree.nodes(tree.plain_branches(contexts))
            for row, family in enumerate(families):
                own = hidden[0, nodes[row]] if shares else hidden[row, -len(contexts[row]) :]
                for draft in family:
                    draft.activations = [own]
        return logits

    def _length(self, draft: Draft) -> int:
        """The most tokens that its row will have."""
        return len(draft.prompt) + draft.sampling.max_tokens

    def _shares(self, draft: Draft) -> bool:
        return self._length(draft) <= self._longest_shared

    def _go_together(self, first: Draft, second: Draft) -> bool:
        if self._shares(first) or self._shares(second):
            return self._shares(first) and self._shares(second)
        paddable = max(self._length(first), self._length(second)) <= self._longest_padded
        return paddable or len(first.context) == len(second.context)

    def _sharers(self, draft: Draft) -> int:
        """How many drafts like this one use one copy of their prompt's keys."""
        most_drafts, most_tokens = FAMILY if self._shares(draft) else (1, 0)
        return max(1, min(draft.sampling.samples, most_drafts, most_tokens // draft.sampling.max_tokens))

    def _room(self, draft: Draft) -> int:
        """How many drafts like this one a batch holds."""
        tokens = len(draft.prompt) // self._sharers(draft) + draft.sampling.max_tokens
        return max(1, min(self._most_drafts, self._most_tokens // tokens))

    def _family_size(self, draft: Draft) -> int:
        return min(self._room(draft), self._sharers(draft)) if self._shares(draft) else self._room(draft)
