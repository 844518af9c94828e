"""Plain data as a zip of open formats: JSON, with arrays as NPY and tables as Parquet.

Nothing in a file can name code to run: only the listed record types are ever built.
"""

import dataclasses
import io
import math
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

MAX_CELLS = 200_000_000


def _fields(record: Any) -> list[str]:
    if dataclasses.is_dataclass(record):
        return [field.name for field in dataclasses.fields(record)]
    return list(record._fields)


def read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more than the size that the zip states, which has been checked."""
    with archive.open(name) as file:
        return file.read(archive.getinfo(name).file_size)


class Packer:
    """Turns values into JSON trees, writing their arrays and tables into `archive`."""

    def __init__(self, archive: zipfile.ZipFile, records: Mapping[str, type]) -> None:
        self.archive, self.names = archive, {kind: name for name, kind in records.items()}
        self.written: dict[int, tuple[Any, Any]] = {}  # a table that is used twice is stored once

    def pack(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": str(value)}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if name := self.names.get(type(value)):
            fields = {field: self.pack(getattr(value, field)) for field in _fields(value)}
            return {"record": name, "fields": fields}
        if type(value) is list:
            return [self.pack(item) for item in value]
        if type(value) is tuple:
            return {"tuple": self.pack(list(value))}
        if type(value) is dict:
            return {"dict": [[self.pack(key), self.pack(item)] for key, item in value.items()]}
        if id(value) not in self.written:
            self.written[id(value)] = value, self._stored(value)
        return self.written[id(value)][1]

    def _stored(self, value: Any) -> Any:
        if isinstance(value, pd.Index):
            return {"index": self.pack(value.to_series(index=range(len(value))))}
        if isinstance(value, pd.Series):
            return {"series": self.pack(value.to_frame("values")), "name": self.pack(value.name)}
        if isinstance(value, np.ndarray) and value.size <= 100:
            values = self.pack(value.ravel().tolist())
            return {"values": values, "dtype": value.dtype.str, "shape": list(value.shape)}
        buffer, number = io.BytesIO(), len(self.archive.namelist())
        if isinstance(value, np.ndarray):
            np.save(buffer, value, allow_pickle=False)
            kind, name = "array", f"arrays/{number}.npy"
        elif isinstance(value, pd.DataFrame):
            value.to_parquet(buffer, compression=None)
            spatial = "geometry" in map(str, value.dtypes)
            kind, name = "boundaries" if spatial else "table", f"tables/{number}.parquet"
        else:
            raise TypeError(f"A {type(value).__name__} cannot be saved.")
        self.archive.writestr(name, buffer.getvalue())
        return {kind: name}


class Unpacker:
    def __init__(self, archive: zipfile.ZipFile, records: Mapping[str, type]) -> None:
        self.archive, self.records = archive, records
        self.loaded: dict[str, Any] = {}

    def unpack(self, node: Any) -> Any:
        match node:
            case list():
                return [self.unpack(item) for item in node]
            case {"record": name, "fields": fields}:
                return self.records[name](**{key: self.unpack(v) for key, v in fields.items()})
            case {"tuple": items}:
                return tuple(self.unpack(items))
            case {"dict": pairs}:
                return dict(self.unpack(pairs))
            case {"float": text}:
                return float(text)
            case {"values": values, "dtype": dtype, "shape": shape}:
                return np.array(self.unpack(values), dtype).reshape(shape)
            case {"series": table, "name": name}:
                return self.unpack(table)["values"].rename(self.unpack(name))
            case {"index": series}:
                return pd.Index(self.unpack(series))
            case dict():
                ((kind, name),) = node.items()
                if name not in self.loaded:
                    self.loaded[name] = self._load(
                        kind, io.BytesIO(read_member(self.archive, name))
                    )
                return self.loaded[name]
        return node

    def _load(self, kind: str, file: io.BytesIO) -> Any:
        if kind == "array":
            return np.lib.format.read_array(file, allow_pickle=False)
        from pyarrow import parquet

        size = parquet.read_metadata(file)
        if size.num_rows * size.num_columns > MAX_CELLS:
            raise ValueError("A table is too large.")
        if kind == "table":
            return pd.read_parquet(file)
        import geopandas

        return geopandas.read_parquet(file)
