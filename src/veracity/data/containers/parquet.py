"""Parquet, a few rows at a time."""

from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from veracity.data.containers import BadFile, Rows
from veracity.data.options import ReadOptions


def rows(file: IO[bytes], options: ReadOptions) -> Rows:
    try:
        batches = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False).iter_batches(batch_size=256)
        yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)
    except pa.ArrowException as error:
        raise BadFile(f"not a readable Parquet file ({str(error).splitlines()[0]})") from None
