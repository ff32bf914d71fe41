"""What the name of a variable, file or column says about it."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import takewhile

from mvgraph.data.labels import normalize_text
from mvgraph.errors import DataError
from mvgraph.io.readers.messages import format_names

PARTS = {
    "train": ("train", "training", "tr"),
    "val": ("val", "valid", "validation", "dev"),
    "test": ("test", "testing", "te"),
}
PART_OF = {spelling: part for part, spellings in PARTS.items() for spelling in spellings}

# Patterns for `is_named` and `has_word`, in the singular and without separators.
LABEL = r"(true|class)?label|(ground)?truth|gt|gnd|target|class|y"
SAMPLE = (
    r"(sample|patient|subject|participant|specimen|case|cell|node|row|obs|record)?"
    r"(id|identifier|name|barcode)|sample|patient|subject|participant|specimen|node"
)
FEATURE = (
    r"(hugo|entrez|ensembl)?(feature|variable|gene|transcript|probe(set)?|protein|peptide|mirna"
    r"|metabolite|lipid|analyte|cpg|snp|otu|asv|taxon|taxa)(id|name|symbol)?|hugosymbol|idref"
)
GRAPH = r"edge(list)?|link|graph|network|adj|adjacency"
MASK = r"mask|missing(ness)?|absent|present|presence|observed|available|availability"
INDEX_LIST = r"(train|val|test)?(idx|mask)|ind|index|indice|fold|split"
TECHNICAL = (
    r"batch|plate|well|lane|run|operator|technician|user|instrument|machine|scanner|flowcell|kit"
    r"|lot|replicate|donor|subject|patient|date|timestamp|comment|note|remark|file(name)?|path"
)
# A lone vector of classes is taken as the labels, unless it has one of these names.
NON_LABEL = (
    rf"{TECHNICAL}|{INDEX_LIST}|site|cent(er|re)|cohort|study|domain|age|sex|gender|year|day|time"
    r"|count|weight"
)
SUMMARY = (
    r"mean|average|median|sum|(grand|sub)?total|count|variance"
    r"|(std?|standard)(dev|deviation|err|error)?"
)
# These are summaries too, but also states, countries and genes.
SHORT_SUMMARY = r"avg|sd|sem?|var|cv|iqr|n|min(imum)?|max(imum)?|range"

_WORD = re.compile(r"[^\W\d_]+|\d+")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PART = re.compile(
    r"[_. -]?(train(?:ing)?|test(?:ing)?|val(?:id(?:ation)?)?(?![a-z])"
    r"|(?:(?<![a-z])|(?<=^[xy]))t[re](?![a-z]))",
    re.IGNORECASE,
)


def normalize_name(name: str) -> str:
    """Return a name without regard to its case and spacing."""
    return normalize_text(name.replace("_", " "))


@lru_cache(maxsize=2**16)
def split_words(name: str) -> tuple[str, ...]:
    """Split 'trainIdx_2' into 'train', 'idx' and '2'."""
    return tuple(_WORD.findall(_CAMEL_CASE_BOUNDARY.sub(" ", name).casefold()))


@cache
def _compile_pattern(pattern: str) -> re.Pattern[str]:
    return re.compile(f"(?:{pattern})(?:e?s)?")


def is_named(name: str, pattern: str) -> bool:
    """Tell whether the whole name, in the singular or plural, matches `pattern`."""
    return _compile_pattern(pattern).fullmatch("".join(split_words(name))) is not None


def has_word(name: str, pattern: str) -> bool:
    return any(map(_compile_pattern(pattern).fullmatch, split_words(name)))


def is_id_name(name: str) -> bool:
    """Match 'site_id', 'ID_patient' and 'MRN', but not the gene 'ID2'."""
    words = split_words(name)
    return bool(words) and (
        words[-1] in ("id", "ids", "mrn", "accession") or (words[0] == "id" and words[-1].isalpha())
    )


def is_index_name(name: str) -> bool:
    """Tell whether pandas or R gave this header to an index with no name."""
    return re.fullmatch(r"|unnamed0\d*|index", "".join(split_words(name))) is not None


def has_digit(name: str) -> bool:
    return any(map(str.isdecimal, name))


def count_summaries(names: Sequence[str]) -> int:
    """Count the last names that are such as 'Mean' and 'SD'. Alone, 'SD' may be a state."""
    footer = list(takewhile(lambda n: is_named(n, f"{SUMMARY}|{SHORT_SUMMARY}"), names[:0:-1]))
    is_certain = any(is_named(name, SUMMARY) for name in footer)
    follows_ids = all(map(has_digit, names[: -len(footer)]))
    return len(footer) if is_certain or follows_ids else 0


def get_family(name: str) -> str:
    """Return what the members of a cell, or variables such as X1 and X2, have in common."""
    return name.rstrip("0123456789_")


def get_variables(features: Iterable[str]) -> list[str]:
    """Return the distinct columns that features were encoded from: 'site' for 'site=york'."""
    return list(dict.fromkeys(feature.partition("=")[0] for feature in features))


def split_part(name: str) -> tuple[str, str | None]:
    """Split 'x1_train', 'Xtest' or 'train.X' into the stem and the part."""
    if not (match := _PART.search(name)):
        return name, None
    return (name[: match.start()] + name[match.end() :]).strip("_. -"), PART_OF[match[1].lower()]


def sort_names(names: Iterable[str]) -> list[str]:
    """Sort names, with 'view2' before 'view10'."""
    return sorted(
        names, key=lambda name: (re.sub(r"\d+", lambda n: n[0].zfill(20), name.casefold()), name)
    )


def match_name(query: str, available: Sequence[str]) -> list[str]:
    """Return the name `query`, or else the members of the cell or struct that it names."""
    key = normalize_name(query)
    member = re.compile(rf"(.*\.)?{re.escape(key)}([\d ]+|\..*)?")
    return (
        [name for name in available if name == query]
        or [name for name in available if normalize_name(name) == key]
        or [name for name in available if member.fullmatch(normalize_name(name))]
    )


def resolve_names(queries: Iterable[str], available: Sequence[str], setting: str) -> list[str]:
    """Resolve the names given for `setting`, in the given order."""
    resolved = []
    for query in queries:
        if not (matches := match_name(query, available)):
            raise DataError(
                f"{setting} names '{query}', which is not there. "
                f"Choose from {format_names(available, limit=30)}."
            )
        resolved += matches
    return list(dict.fromkeys(resolved))
