"""A Hugging Face model on this machine, which chooses the likeliest label."""

import hashlib
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from viewchain.models import InputError
from viewchain.simulations.learners.base import Answer, Hear, Question
from viewchain.simulations.learners.scoring import (
    Scores,
    Tokens,
    TreeScorer,
    cached_scores,
    plain_scores,
    shared_length,
)

_BATCH = 12  # questions; each token of a batch pays a little for all the others
_TAIL = 40  # characters of a prompt, beyond which a label cannot change how it is tokenised
_log = logging.getLogger("viewchain")

Scorer = Callable[[Sequence[Tokens]], list[Scores]]


class LocalModel:
    """``model`` is a folder, or a name on the Hub with perhaps ``@REVISION``."""

    provenance, remote = "model-labelled", False

    def __init__(self, model: str):
        self.name, folder = f"hf:{model}", Path(model).expanduser()
        self._source, _, revision = (
            (str(folder), "", "") if folder.is_dir() else model.partition("@")
        )
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        with self._loading():
            file = transformers.utils.cached_file(
                self._source, "config.json", revision=revision or None
            )
            # A branch can move, and a folder be overwritten, between a run and its resumption.
            self._revision = None if folder.is_dir() else Path(str(file)).parent.name
            self._config = self._load(transformers.AutoConfig)
        version = self._revision or _stamp(folder)
        self.identity = f"hf:{folder.name if folder.is_dir() else self._source}@{version}"
        self._sees = type(self._config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
        self._checked_up_to, self._shares = {False: 0, True: 0}, True

    def answer(self, questions: Sequence[Question], hear: Hear) -> None:
        def text(index: int) -> list[str]:
            return [part for part in questions[index].prompt if isinstance(part, str)]

        order = sorted(range(len(questions)), key=text)  # Neighbours then share the most.
        size = _BATCH if all(question.is_text for question in questions) else 1
        for start in range(0, len(order), size):
            chosen = order[start : start + size]
            batch = [self.tokens(questions[index]) for index in chosen]
            for index, tokens, scores in zip(chosen, batch, self.scores(batch), strict=True):
                labels = questions[index].labels
                best = labels[_likeliest(tokens.labels, scores)]
                hear(index, Answer(best, scores=dict(zip(labels, scores, strict=True))))

    @torch.inference_mode()
    def scores(self, batch: Sequence[Tokens]) -> list[Scores]:
        """Each label's whole log-probability.

        Not every architecture can share a prompt. So whenever one is longer than any before, a
        label is also scored plainly, and a model that disagrees is scored plainly from then on.
        """
        model, seen = self.model, bool(batch[0].images)
        index = max(range(len(batch)), key=lambda n: batch[n].longest)
        probe, limit = (
            batch[index],
            getattr(model.config.get_text_config(), "max_position_embeddings", None),
        )
        if limit and probe.longest > limit:
            raise InputError(
                f"{self.name} reads {limit:,} tokens, but a prompt has {probe.longest:,}; give "
                "fewer --terms, --examples-per-term or --history"
            )
        if self._shares:
            shared = (
                partial(self._each, cached_scores, batch) if seen else partial(self._tree, batch)
            )
            if probe.longest <= self._checked_up_to[seen]:
                return shared()
            label = max(range(len(probe.labels)), key=lambda n: len(probe.labels[n]))
            (expected,) = plain_scores(model, replace(probe, labels=[probe.labels[label]]))
            try:
                scores = shared()
                tolerance = 1e-3 if model.dtype == torch.float32 else 0.5
                self._shares = abs(scores[index][label] - expected) < tolerance
            except (AttributeError, LookupError, RuntimeError, TypeError, ValueError):
                self._shares = False
            if self._shares:
                self._checked_up_to[seen] = probe.longest
                return scores
            _log.warning("%s cannot share a prompt between labels, so it will be slow", self.name)
        return self._each(plain_scores, batch)

    def tokens(self, question: Question) -> Tokens:
        """Under the chat template if there is one. Otherwise a label follows a space."""
        reader, chat = self._reader, bool(self._reader.chat_template)
        pictures = [
            part.draw().convert("RGB") for part in question.prompt if not isinstance(part, str)
        ]
        if pictures and not (self._sees and chat):
            raise InputError(
                f"{self.name} takes no images; choose a vision model with a chat template"
            )
        text: Any = "".join(map(str, question.prompt))
        if chat:
            parts = [
                {"type": "text", "text": part} if isinstance(part, str) else {"type": "image"}
                for part in question.prompt
            ]
            text = reader.apply_chat_template(
                [{"role": "user", "content": parts if self._sees else text}],
                tokenize=False,
                add_generation_prompt=True,
                enable_thinking=False,
                date_string="1 January 2025",  # Some templates would give today's.
                strftime_now=lambda form: "1 January 2025",
            )
        text = text.rstrip(" ")
        tokenizer, images = getattr(reader, "tokenizer", reader), {}
        if pictures:
            images = dict(
                reader(text=text, images=pictures, add_special_tokens=False, return_tensors="pt")
            )
            prompt = images.pop("input_ids")[0].tolist()
            images.pop("attention_mask", None)
        else:
            prompt = tokenizer.encode(text, add_special_tokens=not chat)

        tail, gap = text[-_TAIL:], " " if not chat or text.endswith(":") else ""
        alone, *joined = (
            tokenizer.encode(each, add_special_tokens=False)
            for each in (tail, *(tail + gap + label for label in question.labels))
        )
        kept = shared_length([alone, *joined])  # A label may merge with the prompt's last token.
        return Tokens(prompt[: len(prompt) - len(alone) + kept], [j[kept:] for j in joined], images)

    @cached_property
    def model(self) -> Any:
        device = torch.accelerator.current_accelerator(check_available=True)
        kind = (
            transformers.AutoModelForImageTextToText
            if self._sees
            else transformers.AutoModelForCausalLM
        )
        with self._loading():
            return self._load(kind, dtype="auto" if device else torch.float32).to(device or "cpu")

    @cached_property
    def _reader(self) -> Any:
        with self._loading():
            reader = self._load(
                transformers.AutoProcessor if self._sees else transformers.AutoTokenizer
            )
        if getattr(getattr(reader, "image_processor", None), "do_image_splitting", False):
            reader.image_processor.do_image_splitting = (
                False  # Our pictures are small enough whole.
            )
        return reader

    @cached_property
    def _tree(self) -> Scorer:
        return TreeScorer(self.model)

    def _each(
        self, scorer: Callable[[Any, Tokens], Scores], batch: Sequence[Tokens]
    ) -> list[Scores]:
        return [scorer(self.model, tokens) for tokens in batch]

    def _load(self, kind: Any, **options: Any) -> Any:
        return kind.from_pretrained(
            self._source, revision=self._revision, trust_remote_code=False, **options
        )

    @contextmanager
    def _loading(self) -> Iterator[None]:
        try:
            yield
        except (ImportError, OSError, ValueError) as error:
            raise InputError(f"{self.name} cannot be loaded: {str(error).strip():.500}") from None


def _stamp(folder: Path) -> str:
    files = sorted((path.name, path.stat()) for path in folder.iterdir() if path.is_file())
    listing = [(name, stat.st_size, int(stat.st_mtime)) for name, stat in files]
    return hashlib.sha256(repr(listing).encode()).hexdigest()[:16]


def _likeliest(labels: list[list[int]], scores: Scores) -> int:
    """A label gives up the share of any that it begins, or "sideways" could never beat "side"."""
    own = np.exp(np.array(scores) - max(scores))
    for longer in sorted(range(len(labels)), key=lambda n: -len(labels[n])):
        for shorter, tokens in enumerate(labels):
            if len(tokens) < len(labels[longer]) and labels[longer][: len(tokens)] == tokens:
                own[shorter] -= own[longer]
    return int(own.argmax())
