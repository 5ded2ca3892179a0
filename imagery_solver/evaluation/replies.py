"""Extraction of an answer from a model's output. Output with two different answers has none."""

import json
import re
import unicodedata
from contextlib import suppress
from math import isnan
from typing import NamedTuple

from ..formats.datasets.tables import SIDE_WORDS, parse_integer

_OPEN, _CLOSE = r"""[\s*_`$"'(\[{]*""", r"""[*_`$"')\]}]*"""
_NOUN = r"(?:(?:the\s+)?(?:option|choice|panel|figure|image|number|letter)\s*[#:]?\s*)?"
_CONTINUATION = r"(?=[ \t]*(?:$|[\n.,;:!(<\u2013\u2014-]|(?:because|since|as|which|is|with|for)\b))(?![.,]\d)"
_NEGATION = re.compile(
    r"(?:\b(?:not|cannot|if|whether|unless|neither|unsure)\b|n['\u2019]t\b)[^.,;:!?\n]*$", re.I
)
# Tiers of cues, each with {} for the answer. The first tier that matches decides.
_CUE_TIERS = (
    (r"<answer>{}", r"\\boxed{}", r"final\s+(?:answer|choice)[*_]*(?:\s+is)?\s*[:=]?{}"),
    (
        r"""\b(?:answer|(?:correct|best)\s+(?:choice|option|panel)|odd\s+(?:one(?:\s+out)?|panel))[*_"']*"""
        r"(?:\s+(?:is|would\s+be|must\s+be|should\s+be)\s*:?|\s*[:=]){}",
        r"\b(?:choose|pick|select)\s{}",
        r"\b(?:belongs|goes)\s+(?:to|on|with)\s{}",
        r"(?<![\w']){}(?=\s+is\s+(?:the\s+)?(?:correct|best|answer|odd))",
    ),
    (r"(?:\A|\n){}(?<=[)*\]])(?!\s+is)", r"(?:\A|\n){}(?=[.:]\s|\n)", r"\n{}\.?\Z"),
)


class Reply(NamedTuple):
    """An extracted answer: an `option` index from 0, or a bare `number` whose base is still unknown."""

    option: int | None = None
    number: int | None = None
    is_prose: bool = False  # `number` is from a sentence


def _compile_tiers(token: str) -> list[list[re.Pattern[str]]]:
    prefix = rf"{_OPEN}(?:\\text(?:bf)?\{{)?{_NOUN}{_OPEN}(?:the\s+)?"
    suffix = rf"\b(?:\s+(?:side|group|set))?{_CLOSE}"
    boundary = rf"(?:(?<=[)\]}}*])|{_CONTINUATION})"
    conjunction = r"\s*(?:,|/|,?\s*\b(?:or|and)\b(?:\s+(?:maybe|possibly|perhaps))?)"
    alternative = rf"{conjunction}{prefix}(?:{token}){suffix}(?:{boundary}|(?=\s*(?:or|and)\b))"
    answer = rf"{prefix}(?P<token>{token}){suffix}(?:(?P<alternative>{alternative})|{boundary})"
    return [[re.compile(cue.replace("{}", answer), re.IGNORECASE) for cue in tier] for tier in _CUE_TIERS]


_CHOICE_TIERS = _compile_tiers(r"[a-z]|\d{1,2}")
_SIDE_TIERS = _compile_tiers("|".join([*SIDE_WORDS, "[01]"]))


def parse_choice(text: str, option_count: int) -> Reply:
    """Return the choice in `text`: a number, a letter, `option_count` scores, or a sentence."""
    text = _unwrap_value(text)
    if (number := parse_integer(text)) is not None:
        return Reply(number=number)
    if len(scores := _parse_scores(text)) > 1:
        return Reply(_find_unique_maximum(scores) if option_count in (0, len(scores)) else None)
    if (token := _extract_token(text, _CHOICE_TIERS)) is None:
        return Reply()
    return Reply(number=int(token), is_prose=True) if token.isdigit() else Reply(ord(token) - ord("a"))


def parse_side(text: str) -> int | None:
    """Return 1 for positive or 0 for negative, from a label, P(positive), two class scores or a sentence."""
    text = _unwrap_value(text)
    if (number := parse_integer(text)) is not None:
        return number if number <= 1 else None
    match _parse_scores(text):
        case [probability]:
            return _find_unique_maximum([1 - probability, probability]) if 0 <= probability <= 1 else None
        case [_, _] as scores:
            return _find_unique_maximum(scores)
    token = _extract_token(text, _SIDE_TIERS)
    return None if token is None else int(SIDE_WORDS.get(token, token))


def _unwrap_value(text: str) -> str:
    """Strip a reasoning block, the repr of a tensor or NumPy scalar, and a one-element list from `text`."""
    text = unicodedata.normalize("NFKC", text.rpartition("</think>")[2]).strip()
    if match := re.fullmatch(r"(?:tensor|array|np\.\w+)\((.*?)(?:, \w+=.*)?\)", text, re.DOTALL):
        text = match[1]
    with suppress(ValueError, RecursionError):
        if text.startswith("[") and len(values := json.loads(text)) == 1:
            return str(values[0])
    return text


def _parse_scores(text: str) -> list[float]:
    """Return the numbers in a list of scores. lm-evaluation-harness follows each with True or False."""
    words = [word for word in re.findall(r"[^\s,;\[\]()']+", text) if word not in ("True", "False")]
    try:
        scores = list(map(float, words))
    except ValueError:
        return []
    is_list_of_choices = all(word.isdigit() for word in words) and max(scores, default=0) > 1
    return [] if is_list_of_choices or any(map(isnan, scores)) else scores


def _find_unique_maximum(scores: list[float]) -> int | None:
    return scores.index(max(scores)) if scores.count(max(scores)) == 1 else None


def _extract_token(text: str, tiers: list[list[re.Pattern[str]]]) -> str | None:
    """Return the one answer that the strongest cues in `text` give, in lower case, or None."""
    text = re.sub(r"\s{2,}", lambda match: "\n" if "\n" in match[0] else " ", text)
    text = re.sub(r"""[\s*_`$"'(\[{]{9,}""", "\n", text)  # bounds the backtracking of _OPEN
    if text.count(" ") < 2:
        text = f"answer: {text}" if not re.search("[:<=]|boxed", text) else text
    for patterns in tiers:
        matches = [
            match
            for pattern in patterns
            for match in pattern.finditer(text)
            if not _NEGATION.search(text[max(0, match.start() - 80) : match.start()])
        ]
        if matches:
            tokens = {match["token"].lower() for match in matches}
            is_unique = len(tokens) == 1 and not any(_has_alternative(text, match) for match in matches)
            return tokens.pop() if is_unique and min(tokens).isascii() else None
    return None


def _has_alternative(text: str, match: re.Match[str]) -> bool:
    return bool(
        match["alternative"]
        or re.search(r"\b(?:or|and)\s*$", text[max(0, match.start() - 5) : match.start()])
    )
