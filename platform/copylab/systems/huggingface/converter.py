"""Converting a Hugging Face model for CTranslate2."""

from typing import Any

import torch
from ctranslate2.converters import TransformersConverter


class Converter(TransformersConverter):  # type: ignore[misc]
    def load_model(self, model_class: Any, model_name_or_path: str, **options: Any) -> Any:
        """CTranslate2 starts Marian's decoder from zeros, but fine-tuning moves that embedding.

        It is only ever read at the first position, so it is added to that position's own.
        """
        model = super().load_model(model_class, model_name_or_path, **options)
        if model.config.model_type == "marian":
            decoder = model.get_decoder()
            start = decoder.embed_tokens.weight[model.config.decoder_start_token_id]
            with torch.no_grad():
                decoder.embed_positions.weight[0] += decoder.embed_scale * start
        return model

    def load_tokenizer(self, tokenizer_class: Any, model_name_or_path: str, **options: Any) -> Any:
        """mBART-50 needs no `<s>`, but CTranslate2 cannot load a model that names none."""
        tokenizer = super().load_tokenizer(tokenizer_class, model_name_or_path, **options)
        tokenizer.bos_token = tokenizer.bos_token or tokenizer.cls_token
        return tokenizer
