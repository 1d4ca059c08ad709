"""All that assumes English or Penn's labels."""

FORMAT_1_LANGUAGE = "en"  # a model in that format names none


def defaults_for(lang: str) -> dict[str, str]:
    """What a model for this language uses, unless its description names something else."""
    return {"tokenizer": "english", "sentences": "en_sentences"} if lang == "en" else {}
