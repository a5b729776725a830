"""A worker program that answers in JSON lines. Only it imports transformers and CTranslate2.

These run in a separate process because they import slowly, ignore Ctrl-C, and can crash. An answer
that is a string is an error message for the user.
"""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import langcodes
from huggingface_hub import try_to_load_from_cache
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer

from copylab.errors import LabError
from copylab.runtime.work import batched

Request = SimpleNamespace
Batches = list[list[list[str]]]  # of sentences of subwords

_BATCH_SENTENCES = 16


def _language_token(
    tokenizer: Any, language: str, given: str | None, option: str
) -> tuple[str, str]:
    """Return a language's code and token in the style of NLLB, M2M100 or mBART."""
    vocabulary, tag = tokenizer.get_vocab(), langcodes.get(language)
    codes = [f"{tag.to_alpha3()}_{tag.maximize().script}", language]
    codes += sorted(token for token in vocabulary if re.fullmatch(f"{language}_[A-Z]{{2}}", token))
    for code in [given] if given else codes:
        if (token := code if "_" in code else f"__{code}__") in vocabulary:
            return code, token
    raise LabError(
        f"The model has no language code {'' if given else 'for '}{given or language!r}. Give "
        f"{option} as its documentation spells it."
    )


def adopt(request: Request) -> Iterator[dict[str, Any]]:
    source, target = request.languages
    try:
        config = AutoConfig.from_pretrained(request.model, trust_remote_code=False)
        tokenizer = AutoTokenizer.from_pretrained(request.model, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise LabError(
            f"Cannot load {request.model!r} as a Hugging Face model's name or folder: "
            + str(error).strip().partition("\n")[0]
        ) from None
    if not config.is_encoder_decoder:
        raise LabError(
            f"{request.model} is not a sequence-to-sequence model. Use --command for it."
        )
    setup = {"model": request.model, "revision": _revision(request.model)}
    setup |= {"architecture": config.model_type, "runtime": request.runtime}
    setup |= {"prefix": _prefix(config, request), "source_code": None, "target_token": None}
    if hasattr(tokenizer, "src_lang"):
        setup["source_code"] = _language_token(
            tokenizer, source, request.source_code, "--source-code"
        )[0]
        setup["target_token"] = _language_token(
            tokenizer, target, request.target_code, "--target-code"
        )[1]
    elif request.source_code or request.target_code:
        raise LabError("This model has no language codes. Give a tag such as >>deu<< as --prefix.")
    tokenizer.save_pretrained(Path(request.folder, "tokenizer"))
    _save_model(request, str(Path(request.folder, "model")))
    yield setup | {"precision": request.precision if request.runtime == "ctranslate2" else None}


def _revision(model: str) -> str | None:
    """The commit that was downloaded, which names its folder in the hub's cache."""
    config = None if Path(model).exists() else try_to_load_from_cache(model, "config.json")
    return Path(config).parent.name if isinstance(config, str) else None


def _prefix(config: Any, request: Request) -> str:
    if request.prefix is not None:
        return f"{request.prefix.rstrip()} ".lstrip()
    tasks = getattr(config, "task_specific_params", None) or {}
    task = tasks.get("translation_{}_to_{}".format(*request.languages), {})
    if not task and any(name.startswith("translation_") for name in tasks):
        raise LabError(
            f"The model has no prefix of its own for {'-'.join(request.languages)}. Give one with "
            "--prefix, or --prefix '' for none."
        )
    return str(task.get("prefix", ""))


def _save_model(request: Request, path: str) -> None:
    if request.runtime == "transformers":
        AutoModelForSeq2SeqLM.from_pretrained(request.model).save_pretrained(path)
        return
    from ctranslate2.converters import TransformersConverter

    try:
        TransformersConverter(request.model).convert(path, quantization=request.precision)
    except (ValueError, NotImplementedError) as error:
        raise LabError(
            f"CTranslate2 cannot convert it ({str(error).partition(' (')[0]}). "
            "Try --runtime transformers."
        ) from None


def _longest_output(source: list[str]) -> int:
    return 3 * len(source) + 10


def _ctranslate2(request: Request) -> Callable[[Batches], Batches]:
    import ctranslate2

    hardware = {"inter_threads": request.workers, "intra_threads": 1}
    if request.devices:
        hardware = {"device": "cuda", "device_index": request.devices}
    model = ctranslate2.Translator(str(Path(request.folder, "model")), **hardware)

    def decode(batches: Batches) -> Batches:
        pending = [
            model.translate_batch(
                batch,
                [[request.target_token]] * len(batch) if request.target_token else None,
                beam_size=request.beam,
                length_penalty=request.normalize,
                max_input_length=0,
                max_decoding_length=_longest_output(batch[-1]),
                asynchronous=True,
            )
            for batch in batches
        ]
        return [[answer.result().hypotheses[0] for answer in batch] for batch in pending]

    return decode


def _transformers(request: Request, tokenizer: Any) -> Callable[[Batches], Batches]:
    import torch

    torch.set_num_threads(request.workers)
    device = f"cuda:{request.devices[0]}" if request.devices else "cpu"
    model = AutoModelForSeq2SeqLM.from_pretrained(Path(request.folder, "model")).to(device)
    options = {"num_beams": request.beam, "length_penalty": request.normalize, "do_sample": False}
    if request.target_token:
        options["forced_bos_token_id"] = tokenizer.convert_tokens_to_ids(request.target_token)

    def decode(batch: list[list[str]]) -> list[list[str]]:
        ids = {"input_ids": [tokenizer.convert_tokens_to_ids(source) for source in batch]}
        inputs = tokenizer.pad(ids, return_tensors="pt").to(device)
        outputs = model.generate(**inputs, max_new_tokens=_longest_output(batch[-1]), **options)
        return [tokenizer.convert_ids_to_tokens(output) for output in outputs.tolist()]

    return lambda batches: [decode(batch) for batch in batches]


def translate(request: Request) -> Iterator[list[Any]]:
    """For each line: its output, whether it was cropped, and each side's subwords and surfaces."""
    tokenizer = AutoTokenizer.from_pretrained(Path(request.folder, "tokenizer"))
    if request.source_code:
        tokenizer.src_lang = request.source_code
    fast = request.runtime == "ctranslate2"
    decode = _ctranslate2(request) if fast else _transformers(request, tokenizer)
    special = {*tokenizer.all_special_tokens, request.target_token}
    limit = request.max_length + len(tokenizer.encode(request.prefix))
    surface = cache(lambda piece: tokenizer.convert_tokens_to_string([piece]).strip())

    def encoded(text: str) -> list[str]:
        ids = tokenizer.encode(
            request.prefix + text, truncation=True, max_length=limit, split_special_tokens=True
        )
        return list(tokenizer.convert_ids_to_tokens(ids))

    with Path(request.input).open() as lines:
        for texts in batched(map(json.loads, lines), request.chunk):
            sources = {text: encoded(text) for text in texts if text}
            batches = list(
                batched(sorted(sources, key=lambda t: len(sources[t])), _BATCH_SENTENCES)
            )
            decoded = decode([[sources[text] for text in batch] for batch in batches])
            outputs = {
                text: [piece for piece in pieces if piece not in special][
                    : _longest_output(sources[text])
                ]
                for batch, answers in zip(batches, decoded, strict=True)
                for text, pieces in zip(batch, answers, strict=True)
            }
            for text in texts:
                source, output = (
                    tokenizer.tokenize(text, split_special_tokens=True),
                    outputs.get(text, []),
                )
                sides = [
                    [side, [*map(surface, side)]] for side in (source[: request.max_length], output)
                ]
                detokenized = (
                    " ".join(tokenizer.convert_tokens_to_string(output).split()) if output else ""
                )
                yield [detokenized, len(source) > request.max_length, *sides]


def _main(task: str, request: str) -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what the libraries print goes to the log
    try:
        for answer in (adopt if task == "adopt" else translate)(Request(**json.loads(request))):
            print(json.dumps(answer), file=answers, flush=True)
    except LabError as error:
        print(json.dumps(str(error)), file=answers, flush=True)


if __name__ == "__main__":
    _main(*sys.argv[1:])
