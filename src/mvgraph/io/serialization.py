"""Conversion between objects and trees of built-in values and arrays, with no pickled code.

A dataclass or named tuple is stored as its class's path and its fields by name.
"""

import hashlib
import importlib
import json
from collections.abc import Callable, Collection
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from mvgraph.errors import DataError

TAG = "__type__"


def encode(value: Any, convert_array: Callable[[np.ndarray], Any] = np.asarray) -> Any:
    """Return a tree whose numeric arrays have gone through `convert_array`."""

    def encode_node(node: Any) -> Any:
        if isinstance(node, sp.csr_array):
            parts = {"data": node.data, "indices": node.indices, "indptr": node.indptr}
            return {TAG: "csr", "shape": [int(size) for size in node.shape]} | encode_node(parts)
        if isinstance(node, np.ndarray) and node.dtype.kind in "UO":
            return {TAG: "array", "values": node.tolist(), "dtype": node.dtype.kind}
        if isinstance(node, np.ndarray):
            return {
                TAG: "array",
                "values": convert_array(np.require(node, requirements=["C", "W"])),
            }
        if isinstance(node, np.generic):
            return node.item()
        if isinstance(node, str):
            return str(node)
        if isinstance(node, type):
            return {TAG: "class", "path": get_class_path(node)}
        if names := _get_field_names(type(node)):
            stored = {name: encode_node(getattr(node, name)) for name in names}
            return {TAG: "object", "path": get_class_path(type(node)), "fields": stored}
        if isinstance(node, dict):
            return {key: encode_node(item) for key, item in node.items()}
        if isinstance(node, list | tuple):
            return [encode_node(item) for item in node]
        return node

    return encode_node(value)


def decode(tree: Any, trusted_classes: Collection[str] = ()) -> Any:
    """Invert `encode`. A class outside mvgraph is imported only if its path is trusted."""
    match tree:
        case {"__type__": "csr", "shape": shape}:
            parts = tuple(decode(tree[name]) for name in ("data", "indices", "indptr"))
            return sp.csr_array(parts, shape=tuple(shape))
        case {"__type__": "array", "values": values}:
            return np.asarray(values, dtype=tree.get("dtype"))
        case {"__type__": "class", "path": path}:
            return _import_class(path, trusted_classes)
        case {"__type__": "object", "path": path, "fields": stored}:
            return _build_object(
                _import_class(path, trusted_classes), decode(stored, trusted_classes)
            )
        case dict():
            return {key: decode(item, trusted_classes) for key, item in tree.items()}
        case list():
            return [decode(item, trusted_classes) for item in tree]
    return tree


def compute_checksum(tree: Any) -> str:
    """SHA-256 of a tree of built-in values, arrays and CPU tensors."""

    def hash_leaf(leaf: Any) -> str:
        if not hasattr(leaf, "dtype"):
            return repr(leaf)
        if not isinstance(leaf, np.ndarray | np.generic):  # NumPy has no bfloat16
            leaf = (leaf.float() if "bfloat16" in str(leaf.dtype) else leaf).detach().numpy()
        return f"{leaf.shape} {hashlib.sha256(np.ascontiguousarray(leaf).data).hexdigest()}"

    return hashlib.sha256(json.dumps(tree, default=hash_leaf).encode()).hexdigest()


def get_class_path(cls: type) -> str:
    return f"{cls.__module__}.{cls.__name__}"


def _get_field_names(cls: type) -> Collection[str]:
    if is_dataclass(cls):
        return [entry.name for entry in fields(cls)]
    return getattr(cls, "_fields", ())


def _import_class(path: str, trusted_classes: Collection[str]) -> type:
    if not path.startswith("mvgraph.") and path not in trusted_classes:
        raise DataError(
            f"The model needs the class {path}, and importing it would run its code. If you trust "
            f"it, pass --trust {path} (in Python, trusted_classes=['{path}'])."
        )
    module, _, name = path.rpartition(".")
    try:
        cls = getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError) as error:
        raise DataError(f"The model needs the class {path}: {error}.") from error
    if not isinstance(cls, type) or get_class_path(cls) != path:
        raise TypeError(f"{path} is not a class")
    return cls


def _build_object(cls: Any, values: dict[str, Any]) -> Any:
    if not set(values) <= set(_get_field_names(cls)) or not values:
        raise TypeError(f"{cls.__name__} does not have the fields {list(values)}")
    later = [entry.name for entry in fields(cls) if not entry.init] if is_dataclass(cls) else []
    instance = cls(**{name: value for name, value in values.items() if name not in later})
    for name in set(later) & set(values):
        setattr(instance, name, values[name])
    return instance
