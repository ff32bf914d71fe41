"""Validation rules for parameter values."""

import math
from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple

from mvgraph.errors import SettingError


class Rule(NamedTuple):
    is_valid: Callable[[Any], bool]
    expected: str


def validate_value(key: str, value: object, rule: Rule) -> None:
    if not rule.is_valid(value):
        raise SettingError(f"{key} must be {rule.expected}, got {value}.")


def number(expected: str, is_in_range: Callable[[Any], bool], kind: type = Real) -> Rule:
    def is_valid(value: Any) -> bool:
        is_number = isinstance(value, kind) and not isinstance(value, bool)
        return is_number and math.isfinite(value) and is_in_range(value)

    return Rule(is_valid, expected)


def integer(minimum: int) -> Rule:
    return number(f"an integer >= {minimum}", lambda value: value >= minimum, Integral)


def one_of(*choices: object) -> Rule:
    return Rule(lambda value: value in choices, "one of " + ", ".join(map(str, choices)))


def optional(rule: Rule) -> Rule:
    return Rule(lambda value: value is None or rule.is_valid(value), f"{rule.expected}, or null")


def list_of(rule: Rule, expected: str) -> Rule:
    def is_valid(value: Any) -> bool:
        return isinstance(value, Sequence) and len(value) > 0 and all(map(rule.is_valid, value))

    return Rule(is_valid, expected)


POSITIVE = number("a float > 0", lambda value: value > 0)
NON_NEGATIVE = number("a float >= 0", lambda value: value >= 0)
FRACTION = number("a float in [0, 1]", lambda value: 0 <= value <= 1)
PROPER_FRACTION = number("a float in [0, 1)", lambda value: 0 <= value < 1)
BOOLEAN = Rule(lambda value: type(value).__name__ == "bool", "true or false")  # NumPy's too
STRING = Rule(lambda value: isinstance(value, str), "a string")
WIDTHS = list_of(integer(1), "a list of layer widths, such as [256,128]")
SEED = number("an integer in [0, 2**32)", lambda value: 0 <= value < 2**32, Integral)
FOLDS = number("0 or an integer >= 2", lambda value: value == 0 or value > 1, Integral)
