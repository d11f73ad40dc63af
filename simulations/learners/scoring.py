"""The log-probability of each label after a prompt, under a causal language model.

`plain_scores` defines it. The others get the same numbers without reading the prompt again.
"""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from transformers import DynamicCache

Scores = list[float]


@dataclass(frozen=True)
class Tokens:
    prompt: list[int]
    labels: list[list[int]]
    images: Mapping[str, Any] = field(default_factory=dict)  # the processor's other tensors

    @property
    def longest(self) -> int:
        return len(self.prompt) + max(map(len, self.labels))


def shared_length(sequences: Sequence[list[int]]) -> int:
    """Of the beginning that all have in common."""
    first, last = min(sequences), max(sequences)
    return next((n for n, token in enumerate(first) if token != last[n]), len(first))


def plain_scores(model: Any, tokens: Tokens) -> Scores:
    """One whole forward pass for each label."""
    return [
        _total(_read(model, tokens, label[:-1], use_cache=False).logits[0], label)
        for label in tokens.labels
    ]


def cached_scores(model: Any, tokens: Tokens) -> Scores:
    """One pass over the prompt and its images, and a short one for each label."""
    read, scores = _read(model, tokens, [], use_cache=True), []
    for label in tokens.labels:
        logits = read.logits[0, -1:]
        if len(label) > 1:
            ids, past = _row(model, label[:-1]), copy.deepcopy(read.cache)
            logits = torch.cat([logits, model(input_ids=ids, cache=past).logits[0]])
        scores.append(_total(logits, label))
    return scores


class TreeScorer:
    """Scores a batch of questions in one pass, in which no shared beginning is read twice.

    All the prompts and labels are laid out as a tree of tokens, each attending only to its
    ancestors. The trunk's keys and values are kept for the next batch.
    """

    def __init__(self, model: Any):
        self._model, self._cache, self._trunk = model, DynamicCache(), list[int]()

    def __call__(self, batch: Sequence[Tokens]) -> list[Scores]:
        trunk = batch[0].prompt[: shared_length([each.prompt[:-1] for each in batch])]
        held = shared_length([trunk, self._trunk])
        self._cache.crop(held - self._cache.get_seq_length())
        self._trunk = trunk[:held]
        nodes: dict[tuple[int, int], int] = {}  # by parent and token; the trunk comes first

        def walk(node: int, tokens: list[int]) -> list[int]:
            path = [node]
            for token in tokens:
                path.append(nodes.setdefault((path[-1], token), len(nodes)))
            return path

        ends = [walk(-1, each.prompt[held:])[-1] for each in batch]
        paths = [
            [walk(end, label[:-1]) for label in each.labels]
            for end, each in zip(ends, batch, strict=True)
        ]
        wanted = sorted({node for labels in paths for path in labels for node in path})
        logits, row = self._forward(list(nodes), held, wanted), {n: r for r, n in enumerate(wanted)}
        self._trunk = trunk
        return [
            [
                _total(logits[[row[node] for node in path]], label)
                for path, label in zip(labels, each.labels, strict=True)
            ]
            for labels, each in zip(paths, batch, strict=True)
        ]

    def _forward(self, nodes: list[tuple[int, int]], held: int, wanted: list[int]) -> torch.Tensor:
        model, config = self._model, self._model.config.get_text_config()
        sees = torch.zeros(len(nodes) + 1, held + len(nodes), dtype=torch.bool)
        sees[-1, :held] = True  # the root's row
        for node, (parent, _) in enumerate(nodes):
            sees[node] = sees[parent]
            sees[node, held + node] = True
        sees = sees[:-1].to(model.device)
        positions = sees.sum(dim=1) - 1

        def mask(window: int | None) -> torch.Tensor:
            before = torch.cat([torch.arange(held, device=model.device), positions])
            seen = sees & (positions[:, None] - before < window) if window else sees
            return torch.where(seen, 0, torch.finfo(model.dtype).min).to(model.dtype)[None, None]

        window, kinds = getattr(config, "sliding_window", None), getattr(config, "layer_types", ())
        masks = {kind: mask(window if "sliding" in kind else None) for kind in set(kinds or ())}
        return model(
            input_ids=_row(model, [token for _, token in nodes]),
            attention_mask=masks
            if len(masks) > 1
            else masks.popitem()[1]
            if masks
            else mask(window),
            position_ids=positions[None],
            cache=self._cache,
            use_cache=True,
            logits_to_keep=_row(model, wanted)[0],
        ).logits[0]


def _read(model: Any, tokens: Tokens, more: list[int], **options: Any) -> Any:
    inputs = {name: value.to(model.device) for name, value in tokens.images.items()}
    for name in inputs:
        if name.endswith("token_type_ids"):
            inputs[name] = torch.nn.functional.pad(inputs[name], (0, len(more)))
    ids = _row(model, tokens.prompt + more)
    return model(input_ids=ids, logits_to_keep=len(more) + 1, **inputs, **options)


def _row(model: Any, ids: list[int]) -> torch.Tensor:
    return torch.tensor([ids], device=model.device)


def _total(logits: torch.Tensor, label: list[int]) -> float:
    """From the logits before each of the label's tokens."""
    return float(logits[-len(label) :].float().log_softmax(-1)[range(len(label)), label].sum())
