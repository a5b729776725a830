"""Translating with a stored Hugging Face model. The worker runs this."""

import json
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import transformers

from copylab.errors import LabError, counted
from copylab.runtime.work import batched
from copylab.systems.huggingface import stored

Request = SimpleNamespace
Decode = Callable[[list[list[list[int]]]], list[list[list[str]]]]  # batches of ids to subwords

_BATCH_SENTENCES = 16


class _Vocabularies:
    """The tokenizer, as the model's two sides need it."""

    def __init__(self, request: Request) -> None:
        path = Path(request.folder, stored.TOKENIZER)
        self.tokenizer = tokenizer = transformers.AutoTokenizer.from_pretrained(path)
        if request.source_code:
            tokenizer.src_lang = request.source_code
        self.special = set(tokenizer.all_special_tokens)
        self._prefix, added = request.prefix, tokenizer.added_tokens_decoder.values()
        self._reserved = self.special | {token.content for token in added if token.special}
        self._special_prefix = self._holds_special(request.prefix)
        self._has_whole_tokens = self._special_prefix or not all(one.special for one in added)
        # With a vocabulary for each side, the tokenizer's own methods mix the two up.
        self._separate = request.architecture == "fsmt" or getattr(tokenizer, "separate_vocabs", 0)
        self._source_ids = tokenizer.get_vocab() if self._separate else {}
        self._source_subwords = {number: piece for piece, number in self._source_ids.items()}
        self._around = tokenizer.encode(request.prefix)  # the prefix, the code and `</s>`
        self.room = request.max_length  # for the source's own subwords
        if request.positions:
            self.room = min(self.room, request.positions - len(self._around))
        if self.room < 1:
            raise LabError(f"The prefix fills all {request.positions} positions of the model.")

    def _holds_special(self, text: str) -> bool:
        return any(token in text for token in self._reserved)

    def _as_text(self, text: str) -> dict[str, bool]:
        """A `</s>` in the source is text. But this option also splits tokens that users added."""
        return {"split_special_tokens": not self._has_whole_tokens or self._holds_special(text)}

    def subwords(self, text: str) -> list[str]:
        return list(self.tokenizer.tokenize(text, **self._as_text(text)))

    def ids(self, text: str) -> list[int]:
        encode, options = self.tokenizer.encode, self._as_text(text) | {"truncation": True}
        if not (options["split_special_tokens"] and self._special_prefix):
            limit = self.room + len(self._around)
            return list(encode(self._prefix + text, max_length=limit, **options))
        # The prefix's special token is meant as one, and the text's is not.
        last = encode(self._prefix, add_special_tokens=False)[-1]
        end = len(self._around) - self._around[::-1].index(last)
        own = encode(text, add_special_tokens=False, max_length=self.room, **options)
        return [*self._around[:end], *own, *self._around[end:]]

    def target_subwords(self, ids: list[int]) -> list[str]:
        if self._separate:
            return [self.tokenizer.decoder.get(one, self.tokenizer.unk_token) for one in ids]
        return list(self.tokenizer.convert_ids_to_tokens(ids))

    def source_subwords(self, ids: list[int]) -> list[str]:
        if self._separate:
            return [self._source_subwords[one] for one in ids]
        return list(self.tokenizer.convert_ids_to_tokens(ids))

    def renamed(self, pieces: list[str]) -> list[str]:
        """CTranslate2 names its outputs by the source's vocabulary."""
        if self._separate:
            return self.target_subwords([self._source_ids[piece] for piece in pieces])
        return pieces


def _longest_output(source: list[int], request: Request) -> int:
    """The decoder's first token takes one of the model's positions."""
    longest = 3 * len(source) + 10
    return min(longest, request.positions - 1) if request.positions else longest


def _ctranslate2(request: Request, words: _Vocabularies) -> Decode:
    import ctranslate2

    hardware = {"inter_threads": request.workers, "intra_threads": 1}
    if request.devices:
        hardware = {"device": "cuda", "device_index": request.devices}
    model = ctranslate2.Translator(str(Path(request.folder, stored.MODEL)), **hardware)
    start = [words.tokenizer.eos_token] * stored.lacks_first_token(
        Path(request.folder), "ctranslate2"
    )
    start += [request.target_token] if request.target_token else []

    def decode(batches: list[list[list[int]]]) -> list[list[list[str]]]:
        pending = [
            model.translate_batch(
                [*map(words.source_subwords, batch)],
                [start] * len(batch) if start else None,
                beam_size=request.beam,
                length_penalty=request.normalize,
                max_input_length=0,
                max_decoding_length=_longest_output(batch[-1], request),
                asynchronous=True,
            )
            for batch in batches
        ]
        return [[words.renamed(one.result().hypotheses[0]) for one in batch] for batch in pending]

    return decode


def _transformers(request: Request, words: _Vocabularies) -> Decode:
    import torch

    torch.set_num_threads(request.workers)
    device = f"cuda:{request.devices[0]}" if request.devices else "cpu"
    path = Path(request.folder, stored.MODEL)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(path).to(device)
    options = {"num_beams": request.beam, "length_penalty": request.normalize, "do_sample": False}
    options["num_return_sequences"] = 1
    if request.target_token:
        code = words.tokenizer.convert_tokens_to_ids(request.target_token)
        options["forced_bos_token_id"] = code
        if stored.starts_with_code(Path(request.folder)):
            model.generation_config.forced_bos_token_id = None
            options |= {"decoder_start_token_id": code, "forced_bos_token_id": None}

    def decode(batch: list[list[int]]) -> list[list[str]]:
        inputs = words.tokenizer.pad({"input_ids": batch}, return_tensors="pt").to(device)
        longest = _longest_output(batch[-1], request)
        outputs = model.generate(**inputs, max_new_tokens=longest, **options)
        return [_written(output, model.generation_config, words) for output in outputs.tolist()]

    return lambda batches: [decode(batch) for batch in batches]


def _written(ids: list[int], settings: Any, words: _Vocabularies) -> list[str]:
    """Leave out the decoder's first token and the padding, whatever the target's names for them."""
    ends = settings.eos_token_id
    ends = ends if isinstance(ends, list) else [ends]
    length = next((at for at, one in enumerate(ids) if at and one in ends), len(ids))
    return words.target_subwords(ids[1:length])


def translate(request: Request, warn: Callable[[str], None]) -> Iterator[list[Any]]:
    """For each line: its output, whether it was cropped, and each side's subwords and surfaces."""
    words = _Vocabularies(request)
    decode = (_ctranslate2 if request.runtime == "ctranslate2" else _transformers)(request, words)
    special, as_text = (
        {*words.special, request.target_token},
        words.tokenizer.convert_tokens_to_string,
    )
    surface = cache(lambda piece: as_text([piece]).strip())
    full = 0

    with Path(request.input).open() as lines:
        for texts in batched(map(json.loads, lines), request.chunk):
            sources = {text: words.ids(text) for text in texts if text}
            batches = list(
                batched(sorted(sources, key=lambda t: len(sources[t])), _BATCH_SENTENCES)
            )
            decoded = decode([[sources[text] for text in batch] for batch in batches])
            outputs = {
                text: [piece for piece in pieces if piece not in special][
                    : _longest_output(sources[text], request)
                ]
                for batch, answers in zip(batches, decoded, strict=True)
                for text, pieces in zip(batch, answers, strict=True)
            }
            for text in texts:
                source, output = words.subwords(text), outputs.get(text, [])
                # The first token, the language's code and `</s>` take positions too.
                full += bool(request.positions and len(output) + 3 >= request.positions)
                sides = [[side, [*map(surface, side)]] for side in (source[: words.room], output)]
                detokenized = " ".join(as_text(output).split()) if output else ""
                yield [detokenized, len(source) > words.room, *sides]
    if full:
        warn(
            f"{counted(full, 'output')} reached the model's limit of {request.positions:,} "
            "subwords, and may be cut short. Split long lines into sentences."
        )
