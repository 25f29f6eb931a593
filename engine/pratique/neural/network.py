"""Runs a classifier on many texts, in batches of like length, on a GPU if there is one."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pratique.neural.loading import import_torch, load

Logits = NDArray[np.float32]

_MOST_TOKENS = 512
# The most tokens in a batch, and the most padding for one text. A CPU pays for both, and a GPU for calls.
_BATCHES = {"cpu": (768, 32), "cuda": (16_384, _MOST_TOKENS)}
_PADDING = 8


class Tagged(NamedTuple):
    """A text's tokens, by row."""

    logits: Logits
    spans: list[tuple[int, int]]


class Network:
    def __init__(self, name: str, *, by_token: bool = False) -> None:
        self.name = name
        self._torch = torch = import_torch()
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        # bfloat16 is three times as quick where the processor has it, and far slower where it does not.
        if self._device == "cuda":
            has_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            has_bfloat16 = any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))
        kind = "AutoModelForTokenClassification" if by_token else "AutoModelForSequenceClassification"
        self._tokenizer, model = load(name, kind, "bfloat16" if has_bfloat16 else "float32")
        self._model = model.to(self._device)
        config = model.config
        self.labels: list[str] = [config.id2label[column].lower() for column in range(config.num_labels)]
        self.is_multi_label = config.problem_type == "multi_label_classification"

    def classify(self, texts: Sequence[str], seconds: Sequence[str] | None = None) -> Logits:
        """A row for each text, or for each pair of a text and its second."""
        rows, _ = self._run(texts, seconds)
        return np.array(rows, np.float32).reshape(len(texts), len(self.labels))

    def tag(self, texts: Sequence[str]) -> list[Tagged]:
        rows, spans = self._run(texts, None)
        return [Tagged(logits[: len(own)], own) for logits, own in zip(rows, spans, strict=True)]

    def knows(self, word: str) -> bool:
        """Whether the word is common enough to be one token."""
        return len(self._tokenizer.tokenize(f" {word}")) == 1

    def save(self, folder: Path) -> None:
        """Writes the weights at half their usual size."""
        self._model.to(self._torch.bfloat16).save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def _run(self, texts: Sequence[str], seconds: Sequence[str] | None) -> tuple[list[Logits], list[Any]]:
        if not texts:
            return [], []
        encoded = self._tokenizer(
            list(texts),
            seconds and list(seconds),
            truncation=True,
            max_length=_MOST_TOKENS,
            return_offsets_mapping=True,
        )
        spans = encoded.pop("offset_mapping")
        rows: dict[int, Logits] = {}
        for batch in _batches(list(map(len, spans)), *_BATCHES[self._device]):
            chosen = {name: [values[at] for at in batch] for name, values in encoded.items()}
            padded = self._tokenizer.pad(chosen, pad_to_multiple_of=_PADDING, return_tensors="pt")
            with self._torch.inference_mode():
                logits = self._model(**padded.to(self._device)).logits
            rows.update(zip(batch, logits.float().cpu().numpy(), strict=True))
        return [rows[at] for at in range(len(texts))], spans


def _batches(lengths: list[int], most_tokens: int, most_padding: int) -> Iterator[list[int]]:
    batch: list[int] = []
    for at in sorted(range(len(lengths)), key=lambda at: -lengths[at]):
        width = lengths[batch[0]] if batch else 0
        if width * (len(batch) + 1) > most_tokens or width - lengths[at] > most_padding:
            yield batch
            batch = []
        batch.append(at)
    yield batch
