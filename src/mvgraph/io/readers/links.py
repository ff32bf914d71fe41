"""The edges between new samples and the training samples."""

import numpy as np
import scipy.sparse as sp

from mvgraph.data.matrices import Matrix
from mvgraph.errors import DataError
from mvgraph.io.readers.assembly import Samples
from mvgraph.io.readers.graphs import Edges, read_graph
from mvgraph.io.readers.inference.graphs import infer_first_index, infer_graph
from mvgraph.io.readers.messages import format_count
from mvgraph.io.readers.signature import InputSignature
from mvgraph.io.readers.table import Table


def read_links(
    table: Table, name: str, samples: Samples, signature: InputSignature
) -> Edges | Matrix:
    """Read a table as the training graph `name` was read, with the same scale for distances."""
    entry, scale = samples.schema[table.name], signature.distance_scales.get(name)
    entry.set_defaults(entries="distance" if scale else "similarity", distance_scale=scale)
    if table.has_header and len(table.columns) > 3 and {*table.columns[1:]} <= {*signature.ids}:
        entry.set_defaults(graph_format="matrix", id_column=table.columns[0])
    infer_graph(table, entry, samples.notes)
    if table.is_matrix and not samples.has_ids:
        infer_first_index(table, entry, len(signature.ids) + len(samples.ids))
    return read_graph(table, entry, samples.notes)


def build_links(
    table: Table, graph: Edges | Matrix, samples: Samples, training_ids: list[str]
) -> sp.csr_array:
    """Return the edges, in either direction, as a matrix of shape (n_new, n_train)."""
    ids, new_count, count = samples.ids, len(samples.ids), len(training_ids)
    if isinstance(graph, Edges):
        if samples.schema[table.name].first_index is not None and samples.views:
            numbers = list(map(str, range(count + new_count)))  # New samples are numbered last.
            training_ids, ids = numbers[:count], numbers[count:]
        edges = graph.respell(ids + training_ids, table.source, samples.schema.id_matching)
        if unknown_count := edges.count_unknown(list({*ids, *training_ids})):
            dropped = format_count(unknown_count, "edge")
            samples.notes.append(f"'{table.name}': dropped {dropped} of unknown samples.")
        outgoing, incoming = (e.to_matrix(ids, training_ids) for e in (edges, edges.reverse()))
        return sp.csr_array(outgoing.maximum(incoming))
    matrix = sp.csr_array(graph, dtype=float)
    if not np.isfinite(matrix.data).all():
        raise DataError(f"The graph '{table.name}' holds NaN or an infinity. Use 0 for no edge.")
    if matrix.shape in ((new_count, count), (count, new_count)):
        return matrix if matrix.shape == (new_count, count) else sp.csr_array(matrix.T)
    if matrix.shape == (count + new_count, count + new_count):
        return sp.csr_array(matrix[count:, :count].maximum(matrix[:count, count:].T))
    if matrix.shape == (new_count, new_count):  # only edges among the new samples
        return sp.csr_array((new_count, count))
    raise DataError(
        f"The graph '{table.name}' has shape {matrix.shape}. Expected a row for each of the "
        f"{new_count:,} new samples and a column for each of the {count:,} training samples."
    )
