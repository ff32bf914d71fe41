"""The results of one sweep, and the settings that vary in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from mvgraph.report.results import (
    Method,
    Result,
    Value,
    grouped,
    in_order,
    paper_first,
    varied_keys,
)


@dataclass
class Sweep:
    """One method's results on one data set, from one named sweep or from sweeps made by hand."""

    name: str | None
    results: list[Result]

    @property
    def title(self) -> str:
        return self.results[0].title + self.title_suffix

    @property
    def title_suffix(self) -> str:
        return f", sweep {self.name}" if self.name else ""

    @property
    def method(self) -> Method:
        return self.results[0].method

    @cached_property
    def keys(self) -> list[str]:
        return varied_keys(self.results)

    @cached_property
    def switches(self) -> list[str]:
        """The keys that turn a component off, if this sweep is an ablation."""
        values = {key: self.values(key) for key in self.keys}
        if self.name and self.name.endswith("ablation"):
            # A count of zero switches off as well, and False == 0.
            return [key for key in self.keys if len(values[key]) == 2 and 0 in values[key]]
        all_boolean = all(isinstance(value, bool) for key in self.keys for value in values[key])
        return self.keys if all_boolean else []

    def values(self, key: str) -> set[Value]:
        return {result.settings.get(key) for result in self.results}

    def others(self, *keys: str) -> list[str]:
        return [key for key in self.keys if key not in keys]

    def slices(self, *keys: str) -> list[list[Result]]:
        """Group the results so that only `keys` differ within a group, the largest first."""
        others = self.others(*keys)
        groups = grouped(self.results, lambda result: tuple(result.pick(others).values()))
        return sorted(groups.values(), key=len, reverse=True)


def find_sweeps(results: Sequence[Result]) -> Iterator[Sweep]:
    for related in grouped(in_order(results), lambda result: result.subject).values():
        compared = paper_first([result for result in related if result.is_contender])
        by_name = grouped(related, lambda result: result.sweep)
        for name in sorted(by_name, key=str):
            # A lone job that is compared nowhere must show here.
            if len(by_name[name]) > 1 or by_name[name][0] not in compared:
                yield Sweep(name, in_order(by_name[name]))


def format_shared_title(sweeps: Sequence[Sweep]) -> str:
    """Name one method's sweep on one or more data sets."""
    first = sweeps[0]
    return first.title if len(sweeps) == 1 else first.method.name + first.title_suffix
