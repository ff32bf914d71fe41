"""`infer_schema` and `load`."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np

from mvgraph.data.container import MultiViewData
from mvgraph.errors import DataError
from mvgraph.io.readers.assembly import assemble_study
from mvgraph.io.readers.formats.omics import is_annotated
from mvgraph.io.readers.inference.roles import infer_study
from mvgraph.io.readers.messages import report_failures
from mvgraph.io.readers.schema import SchemaSource, StudySchema
from mvgraph.io.readers.selection import Selection, as_names
from mvgraph.io.readers.sources import check_path
from mvgraph.io.readers.study import Study


def load(
    path: Any,
    views: Iterable[str] | str | None = None,
    graphs: Iterable[str] | str | None = None,
    labels: str | Literal[False] | None = None,
    unlabelled: Any = None,
    *,
    schema: SchemaSource = None,
    groups: str | None = None,
    batch: str | None = None,
) -> MultiViewData:
    """Infer a study's schema, and read the study by it.

    Parameters
    ----------
    path : path, AnnData, MuData, or dict of data frames and matrices
        docs/file-formats.md lists the formats.
    views, graphs : list of str, optional
        The variables or tables to use, in place of those inferred. An empty list means none.
    labels : str or False, optional
        The variable, table or column that holds the labels. False means none.
    unlabelled : optional
        The value that marks an unlabelled sample, or 'blank' if every value is a class.
    schema : path or dict, optional
        Any part of a schema. The rest is inferred, and the other arguments take precedence.
    groups, batch : str, optional
        The column that names each sample's subject, and its batch or site.

    Raises
    ------
    DataError
        For any input that cannot be used.
    """
    selection = Selection(as_names(views), as_names(graphs), labels, groups, batch)
    study = Study(StudySchema.parse(schema, unlabelled))
    with open_data(path) as data:
        infer_study(study, data, selection)
        return assemble_study(study)


def infer_schema(
    path: Any,
    views: Iterable[str] | str | None = None,
    graphs: Iterable[str] | str | None = None,
    labels: str | Literal[False] | None = None,
    unlabelled: Any = None,
    *,
    schema: SchemaSource = None,
    groups: str | None = None,
    batch: str | None = None,
) -> dict[str, Any]:
    """Return, as plain values, the schema that `load` follows when given the same arguments.

    It does not join the tables, so it also describes a study whose ids do not match.
    """
    selection = Selection(as_names(views), as_names(graphs), labels, groups, batch)
    study = Study(StudySchema.parse(schema, unlabelled))
    with open_data(path) as data:
        infer_study(study, data, selection)
    return study.schema.to_dict()


@contextmanager
def open_data(data: Any) -> Iterator[Any]:
    """Yield a checked `Path`, or an in-memory object as it is, and name it in any failure."""
    if isinstance(data, str | PathLike):
        path = Path(data).expanduser()
        # An infinity is reported with its location later, so arithmetic on it need not warn.
        with report_failures(path), np.errstate(invalid="ignore"):
            check_path(path)
            yield path
    elif is_annotated(data) or isinstance(data, Mapping):
        yield data
    else:
        raise DataError(
            f"Expected a path, an AnnData or MuData object, or a dict, got {type(data).__name__}."
        )
