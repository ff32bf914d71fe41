"""Which variables of a .mat or .npz file are views, graphs, labels and ids."""

from pathlib import Path

import numpy as np

from mvgraph.data.labels import is_indicator
from mvgraph.data.matrices import Matrix, dense, join
from mvgraph.errors import DataError
from mvgraph.io.readers.formats.arrays import Variables, read_variables
from mvgraph.io.readers.inference.graphs import is_graph_matrix, is_pairs
from mvgraph.io.readers.inference.labels import check_discrete
from mvgraph.io.readers.inference.missing import infer_masks
from mvgraph.io.readers.inference.parts import group_parts
from mvgraph.io.readers.messages import format_key, format_names
from mvgraph.io.readers.names import (
    GRAPH,
    INDEX_LIST,
    LABEL,
    MASK,
    NON_LABEL,
    PART_OF,
    SAMPLE,
    get_family,
    has_word,
    is_named,
    match_name,
    resolve_names,
    sort_names,
    split_part,
)
from mvgraph.io.readers.schema import IGNORED, StudySchema, TableSchema
from mvgraph.io.readers.selection import SETTING_OF_ROLE, Selection
from mvgraph.io.readers.sources import check_path
from mvgraph.io.readers.study import Study
from mvgraph.io.readers.table import Table, is_whole


def infer_variables(study: Study, path: Path, selection: Selection) -> None:
    """Give each variable a role and a sample axis, and make a table of each that is used."""
    schema, variables = study.schema, read_joined_variables(study, path)
    annotations = {}
    for role, query in selection.get_column_queries().items():
        annotations[role] = name = resolve_names([query], list(variables), SETTING_OF_ROLE[role])[0]
        schema[name].role, schema[name].reason = "labels" if role == "label" else "metadata", None
    matrices = _find_data_matrices(variables, schema, selection)
    label_name = next((name for name in variables if schema[name].role == "labels"), None)
    if label_name is None and selection.labels is None:
        unassigned = {name: value for name, value in variables.items() if not schema[name].role}
        label_name = _find_labels(unassigned, matrices)
    if label_name:
        annotations["label"], schema[label_name].role = label_name, "labels"
    sample_count = _count_samples(matrices, variables.get(label_name or ""), schema)

    variables = _unstack_graphs(variables, sample_count)
    study.check_described([*variables, *(p for e in schema.tables.values() for p in e.parts or [])])
    selection.assign_roles(list(variables), schema)
    _infer_sample_axes(variables, schema, sample_count)
    _infer_roles(variables, schema, sample_count, finds_views=selection.views is None)
    for name, value in variables.items():
        if schema[name].role != IGNORED:
            study.tables[name] = convert_variable(name, value, schema[name])
    if misfits := [view.name for view in study.get_tables("view") if len(view) != sample_count]:
        shapes = ", ".join(f"'{name}' {variables[name].shape}" for name in misfits)
        counted = f"labels in '{label_name}'" if label_name else "samples of the other views"
        raise DataError(
            f"No axis of {shapes} matches the {sample_count:,} {counted}. "
            "Name the views to use with data.views."
        )
    infer_masks(study)
    for table in study.get_tables(None):
        is_list = _is_index_list(table.name, variables[table.name])
        schema[table.name].role = IGNORED if is_list else "view"
    is_label_given = study.has_column_role("label")
    for role, name in annotations.items():
        schema[name].columns = dict.fromkeys(study.tables[name].columns, role)
    if not is_label_given:
        check_discrete(study)


def read_joined_variables(study: Study, path: Path) -> Variables:
    """Return a file's variables in name order, with X_train, X_val and X_test joined into X."""
    check_path(path)
    schema, variables = study.schema, read_variables(path, study.notes)
    names = [
        k for k, v in variables.items() if v.ndim and not (schema[k].role or _is_index_list(k, v))
    ]
    for stem, parts in group_parts(names).items():
        if len(parts) > 1 and stem not in variables:
            schema[stem].set_defaults(parts=parts)
    vector_lengths = {value.shape[0] for value in variables.values() if value.ndim == 1}
    groups = {stem: entry.parts for stem, entry in schema.tables.items() if entry.parts}
    sample_counts: dict[int, int] = {}  # of the joined variables, by those of their training parts
    for stem, parts in groups.items():
        if unknown := set(parts).difference(variables):
            key = format_key(stem, "parts")
            raise DataError(f"There is no {format_names(unknown)}, which {key} names.")
        shape = variables[parts[0]].shape
        variables[stem] = _concatenate_arrays({k: variables.pop(k) for k in parts}, vector_lengths)
        sample_counts |= {a: b for a, b in zip(shape, variables[stem].shape, strict=True) if a != b}
    for name, value in variables.items():
        # Labels of the training part alone leave the other parts unlabelled.
        if split_part(name)[1] == "train" and has_word(name, LABEL) and _is_vector(value):
            blank = "" if value.dtype.kind in "SU" else np.nan
            if blank_count := sample_counts.get(value.size, value.size) - value.size:
                variables[name] = np.append(value, [blank] * blank_count)
    if groups:
        study.notes.append(f"Joined the parts of {format_names(groups)}, training part first.")
    return {name: variables[name] for name in sort_names(variables)}


def get_sample_axis(schema: TableSchema) -> int | None:
    return {"rows": 0, "columns": 1}.get(schema.orientation or "", schema.sample_axis)


def convert_variable(name: str, value: Matrix, schema: TableSchema) -> Table:
    """Return a variable with its samples, or its edges, in rows."""
    axis = get_sample_axis(schema)
    if axis is None and schema.role == "graph" and schema.graph_format != "matrix":
        axis = int(value.ndim == 2 and value.shape[0] == 2 != value.shape[1])
    if axis and axis < value.ndim:
        value = value.T if value.ndim == 2 else np.moveaxis(value, axis, 0)
    return Table.from_matrix(value, name, f"'{name}'")


def is_edge_list(name: str, value: Matrix) -> bool:
    return has_word(name, GRAPH) and is_pairs(value)


def _concatenate_arrays(parts: Variables, label_counts: set[int]) -> Matrix:
    arrays = list(parts.values())
    first = arrays[0].shape
    fits_by_rows = all(array.shape[1:] == first[1:] for array in arrays)
    fits_by_columns = all(array.shape[:-1] == first[:-1] for array in arrays)
    if not (fits_by_rows or fits_by_columns):
        shapes = ", ".join(f"'{name}' {array.shape}" for name, array in parts.items())
        raise DataError(f"{shapes} cannot be joined. Set the schema key role of one to 'ignored'.")
    # Parts of one size fit either way, and only their labels tell where the samples are.
    labels_follow_columns = first[-1] in label_counts and first[0] not in label_counts
    by_columns = not fits_by_rows or (fits_by_columns and labels_follow_columns)
    return join(arrays, axis=-1 if by_columns else 0)


def _find_data_matrices(
    variables: Variables, schema: StudySchema, selection: Selection
) -> Variables:
    """Return the matrices that decide how many samples there are."""
    names = [name for query in selection.views or [] for name in match_name(query, list(variables))]
    names = names or [
        name
        for name, value in variables.items()
        if schema[name].role == "view"
        or (schema[name].role != IGNORED and _is_data_matrix(name, value))
    ]
    if not names:
        has_masks = any(_is_index_list(name, value) for name, value in variables.items())
        raise DataError(
            f"It holds {'masks or index lists' if has_masks else 'no matrix'} and no features "
            f"(found: {format_names(variables) or 'nothing'}). Give the file that has the views, "
            "or name them with data.views."
        )
    return {name: variables[name] for name in names}


def _find_labels(variables: Variables, matrices: Variables) -> str | None:
    families = set(map(get_family, matrices))
    # Best is: named like labels, fits the most matrices, repeats its values, is a vector.
    ranks = {}
    for name, value in variables.items():
        is_vector, is_named_label = _is_vector(value), _is_named_label(name, value)
        if value.size < 2 or _is_index_list(name, value) or not (is_vector or is_named_label):
            continue
        fitting_count = max(_count_fitting(matrices, size) for size in value.shape)
        distinct_count = len(np.unique(dense(value)))
        is_few = 1 < distinct_count <= value.size / 2
        is_discrete = is_whole(value) or value.dtype.kind in "SU"
        is_other = get_family(name) in families or has_word(name, f"id|{NON_LABEL}")
        if is_named_label and (fitting_count or distinct_count < value.size):
            ranks[name] = (True, fitting_count, distinct_count < value.size, is_vector)
        elif is_vector and fitting_count and is_few and is_discrete and not is_other:
            ranks[name] = (False, fitting_count, True, True)
    best = [name for name, rank in ranks.items() if rank == max(ranks.values())]
    if any(not np.array_equal(dense(variables[n]), dense(variables[best[0]])) for n in best[1:]):
        names = format_names(best)
        raise DataError(f"Any of {names} could be the labels. Name one with data.labels.")
    return best[0] if best else None


def _count_samples(matrices: Variables, labels: Matrix | None, schema: StudySchema) -> int:
    """Return the size that most matrices share with the labels. In a tie, samples are rows."""
    for name, matrix in matrices.items():
        if (axis := get_sample_axis(schema[name])) is not None and axis < matrix.ndim:
            return matrix.shape[axis]
    if labels is not None:
        sizes = [size for size in labels.shape if size > 1] or [1]
        return max(sizes, key=lambda size: (_count_fitting(matrices, size), size))
    shapes = [matrix.shape or (1,) for matrix in matrices.values()]
    leading = [shape[0] if len(shape) == 2 else max(shape) for shape in shapes]
    sizes = [size for shape in shapes for size in shape]
    return max(sizes, key=lambda size: (_count_fitting(matrices, size), leading.count(size), size))


def _unstack_graphs(variables: Variables, sample_count: int) -> Variables:
    """Replace each stack of square matrices by its members."""
    unstacked = {}
    for name, value in variables.items():
        if value.ndim == 3 and value.shape.count(sample_count) == 2:
            axis = next(axis for axis, size in enumerate(value.shape) if size != sample_count)
            members = enumerate(np.moveaxis(value, axis, 0), start=1)
            unstacked.update({f"{name}{number}": member for number, member in members})
        else:
            unstacked[name] = value
    return unstacked


def _infer_sample_axes(variables: Variables, schema: StudySchema, sample_count: int) -> None:
    axes = {k: v.shape.index(sample_count) for k, v in variables.items() if sample_count in v.shape}
    # A square view lies as the other members of its cell do.
    transposed = {get_family(name) for name, axis in axes.items() if axis == 1}
    for name, axis in axes.items():
        shape, entry = variables[name].shape, schema[name]
        if get_sample_axis(entry) is not None or is_edge_list(name, variables[name]):
            continue
        if len(shape) > 2:
            entry.sample_axis = axis
        else:
            is_transposed = shape[1:] == (sample_count,) and get_family(name) in transposed
            entry.orientation = "columns" if is_transposed else "rows"


def _infer_roles(
    variables: Variables, schema: StudySchema, sample_count: int, finds_views: bool
) -> None:
    """Set every role but those of views and masks, which `infer_masks` tells apart."""
    fitting = [name for name in variables if get_sample_axis(schema[name]) is not None]
    data = [n for n in fitting if schema[n].role in (None, "view", "graph")]
    data = [name for name in data if _may_be_data(name, variables[name])]
    # A square matrix or a vector that shares a cell with views is a view too.
    view_families = {get_family(n) for n in data if _is_view(n, variables[n], sample_count)}
    has_ids = any(entry.role == "ids" for entry in schema.tables.values())
    for name, value in variables.items():
        role: str | None = IGNORED
        if schema[name].role:
            continue
        if name in fitting and is_named(name, SAMPLE) and _is_vector(value):
            if not has_ids and (
                len(np.unique(value)) == sample_count or is_named(name, "id|sampleid")
            ):
                role, has_ids = "ids", True
        elif name in data and get_family(name) in view_families:
            role = None
        elif (name in data and not _is_vector(value)) or is_edge_list(name, value):
            role = "graph"
        elif name in fitting:
            may_be_mask = has_word(name, f"{MASK}|{INDEX_LIST}") and _is_index_list(name, value)
            role = None if may_be_mask else IGNORED
        elif finds_views and _is_data_matrix(name, value):
            # A view of the wrong size is an error, but a by-product, such as centers, is ignored.
            is_near = any(0.5 <= size / sample_count <= 2 for size in value.shape)
            if is_near or not data or get_family(name) in map(get_family, data):
                role = "view"
        schema[name].role = role


def _count_fitting(matrices: Variables, sample_count: int) -> int:
    return sum(sample_count in matrix.shape for matrix in matrices.values())


def _is_view(name: str, value: Matrix, sample_count: int) -> bool:
    is_named_graph = value.shape == (sample_count, sample_count) and has_word(name, GRAPH)
    return not ((_is_vector(value) and is_whole(value)) or is_named_graph or is_graph_matrix(value))


def _is_data_matrix(name: str, value: Matrix) -> bool:
    return value.ndim > 1 and value.size > 0 and _may_be_data(name, value)


def _may_be_data(name: str, value: Matrix) -> bool:
    """Tell whether a variable could be a view, or a graph in the form of a matrix."""
    return value.dtype.kind in "biufc" and not (
        _is_index_list(name, value) or _is_named_label(name, value) or is_edge_list(name, value)
    )


def _is_named_label(name: str, value: Matrix) -> bool:
    """A matrix of measurements called Y is a second view, not labels."""
    if not has_word(name, LABEL):
        return False
    entries = value if isinstance(value, np.ndarray) else np.append(value.data, 0)
    return _is_vector(value) or is_indicator(entries)


def _is_vector(value: Matrix) -> bool:
    return sum(size > 1 for size in value.shape) <= 1


def _is_index_list(name: str, value: Matrix) -> bool:
    is_part = get_family(name).lower() in PART_OF and min(value.shape, default=1) in (1, value.size)
    if is_part or has_word(name, INDEX_LIST):
        return is_part or is_whole(value) or value.ndim == 1
    return has_word(name, MASK) and isinstance(value, np.ndarray) and is_indicator(value)
