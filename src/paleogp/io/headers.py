"""What a column's header says: the quantity, its unit, and whether it is an uncertainty of one or two sigma."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache

_SYMBOLS = str.maketrans(
    {"δ": "d", "∂": "d", "σ": " sigma ", "′": "'", "’": "'", "‘": "'", "`": "'", "ʹ": "'", "±": " plusminus "}
)
_BRACKETS = re.compile(r"[(\[{][^()\[\]{}]*[)\]}]")
_SIGMA = r"(?:sd|s d|sigma|sig|st ?dev|std ?dev|std ?err(?:or)?|std|se|sem|s e|standard (?:deviation|error))"
_STATED = re.compile(rf"(?:^| )(?:([123])[ x]?(?:{_SIGMA}|s)|{_SIGMA})(?= |$)")
_GLUED = re.compile(
    r"(?<=[a-z]{3})(?=[12](?:sd|se|sigma|s)\b)|(?<=d11b)(?=[12]?s[de]?\b|err)|(?<=^age)(?=sd\b|err|[mk]a\b|[mk]?yr)"
)
_INTERVAL = re.compile(r"(?:^| )(?:95 ?(?:ci|confidence(?: interval)?)|ci ?95)(?= |$)")
_VAGUE = re.compile(r"(?:^| )(?:errors?|err|uncertainty|uncert|unc|plusminus|precision)(?= |$)")
_AGE_UNITS = {
    "Ma": r"ma|myrs?|my|mya|millions? (?:of )?years?",
    "ka": r"ka|kyrs?|ky|kya|kabp|kyrbp|kiloyears?|thousands? (?:of )?years?",
    "yr": r"yrs?|years?|y ?bp|yrs?bp|a ?bp|cal ?bp",
}
_FILLER = re.compile(
    rf"\b(?:{'|'.join(_AGE_UNITS.values())}|a ?bp|bp|b2k|cal|calendar|before present"
    r"|ago|in|of|mean|avg|average|deg(?:rees?)? ?[cne]?|celsius"
    r"|per ?mille?|per ?mil|psu|ppmv?|[uμm]mol ?(?:kg|l)(?: ?1)?|[cm]?m|mbsf|mcd|cmbsf)\b"
)


@lru_cache(4096)
def plain(text: str) -> str:
    """Lower case, with one spelling for the symbols that headers use."""
    text = unicodedata.normalize("NFKC", text.replace("´", "'").replace("º", "°")).lower()
    return re.sub(r"\+/?[-−]", "±", text).replace("delta", "d").translate(_SYMBOLS).strip()


@lru_cache(4096)
def words(text: str) -> str:
    """The letters and digits of `text`, in runs parted by single spaces."""
    return " ".join(re.findall(r"[^\W_]+", plain(text)))


@lru_cache(4096)
def key(text: str) -> str:
    """`text` without case, spacing or punctuation."""
    return words(text).replace(" ", "")


def _without_brackets(text: str) -> str:
    while (shorter := _BRACKETS.sub(" ", text)) != text:
        text = shorter
    return text


def _sigmas(text: str) -> float | None:
    if found := _STATED.search(text):
        return float(found[1] or 1)
    return 1.96 if _INTERVAL.search(text) else None


@lru_cache(4096)
def _stem(text: str) -> str:
    text = _GLUED.sub(" ", words(re.sub(r"°\s*[CNE]\b", " ", text, flags=re.IGNORECASE)))
    for marker in (_STATED, _INTERVAL, _VAGUE):
        text = marker.sub(" ", text)
    return _FILLER.sub("", text).replace(" ", "")


@dataclass(frozen=True)
class Header:
    """A column's name, and the text of the other header rows above and below it, nearest first."""

    text: str
    context: tuple[str, ...] = ()

    @cached_property
    def bare(self) -> str:
        """The name without anything in brackets."""
        return _without_brackets(self.text).strip()

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """What the header may name, from the most literal reading to that without brackets, units or error words."""
        whole = key(self.text), _stem(self.text)
        return (*whole, key(self.bare), _stem(self.bare)) if self.bare else (*whole, *whole)

    @cached_property
    def _words(self) -> str:
        return _GLUED.sub(" ", words(self.text))

    @cached_property
    def is_uncertainty(self) -> bool:
        """Whether the column holds errors and not values."""
        return _sigmas(self._words) is not None or bool(_VAGUE.search(self._words))

    @cached_property
    def sigmas(self) -> float | None:
        """How many standard deviations an uncertainty spans, where the header says."""
        stated = (_sigmas(text) for text in (self._words, *map(words, self.context)))
        return next((count for count in stated if count), None)

    @cached_property
    def age_unit(self) -> str | None:
        """`yr`, `ka` or `Ma`, where the header says."""
        # A nearby cell counts only if it is a unit alone or speaks of age: `Year` above a header is a note.
        units = (
            text for text in self.context if (not _stem(text) and words(text) != "year") or "age" in words(text).split()
        )
        for text in (self.text, *units):
            text = re.sub(r"[(\[]a[)\]]", " yr ", re.sub(r"10\^?([36])", r" e\1 ", plain(text)))
            text = _GLUED.sub(" ", words(text))
            text = re.sub(r"\b(?:e3|x? ?1000) (?:yrs?|years?)", "ka", re.sub(r"\be6 (?:yrs?|years?)", "ma", text))
            for unit, pattern in _AGE_UNITS.items():
                if re.search(rf"\b(?:{pattern})\b", text):
                    return unit
        return None
