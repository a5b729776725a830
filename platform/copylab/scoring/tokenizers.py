"""Which of sacrebleu's tokenizers a language needs, and where none of them finds words."""

from copylab.languages.language import Language

_BY_SPACES = ("13a", "intl", "none")


def default_for(language: Language) -> str:
    """BLEU's tokenizer. The script decides, so romanised text such as `zh_Latn` gets 13a."""
    if language.common_code == "ko" and language.script in ("Kore", "Hani"):
        return "ko-mecab"
    if language.is_cjk_unspaced:
        return "zh" if language.is_chinese else "ja-mecab"
    return "13a"


def wordless_metrics(language: Language, tokenize: str | None) -> list[str]:
    """The default metrics that would take whole phrases of this language for words."""
    if language.has_spaces and language.script != "Tibt":
        return []
    chosen = tokenize or default_for(language)
    if language.is_cjk_unspaced:
        return ["bleu"] if chosen in _BY_SPACES else []
    return ["ter"] if chosen == "char" else ["bleu", "ter"]
