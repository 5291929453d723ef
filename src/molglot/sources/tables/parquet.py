"""Parquet files."""

from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from molglot.errors import MolglotError
from molglot.sources.tables import limits
from molglot.sources.tables.columns import Wanted
from molglot.sources.tables.rows import Record, Table, collect
from molglot.sources.tables.streams import open_seekable

_BATCH_ROWS = 512


def read_parquet(wanted: Wanted) -> Table:
    with open_seekable(wanted.path) as content:
        try:
            file = pq.ParquetFile(content, buffer_size=2**20, pre_buffer=False)
            limits.require_within(wanted.path, file.metadata.num_rows, limits.MAX_ROWS, "rows")
            headers = file.schema_arrow.names
            names = {place: headers[place] for place in wanted.locate(headers).values()}
            return collect(wanted, headers, _records(wanted, file, names))
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            raise MolglotError(
                f"{wanted.path} is not a readable Parquet file ({error}). Copy it again."
            ) from error


def _records(wanted: Wanted, file: pq.ParquetFile, names: Mapping[int, str]) -> Iterator[Record]:
    line = size = 0
    for batch in file.iter_batches(_BATCH_ROWS, columns=list(names.values()), use_threads=False):
        size += batch.nbytes
        limits.require_within(wanted.path, size, limits.MAX_FILE_BYTES, "bytes once decompressed")
        columns = [_values(batch.column(batch.schema.names.index(n))) for n in names.values()]
        for cells in zip(*columns, strict=True):
            line += 1
            yield line, dict(zip(names, cells, strict=True))


def _values(column: pa.Array) -> list[Any]:
    if column.type == pa.float32():
        # Widened directly, 0.1 would read as 0.10000000149011612.
        column = column.cast(pa.string()).cast(pa.float64())
    return column.to_pylist()
