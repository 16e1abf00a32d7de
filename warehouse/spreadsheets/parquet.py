"""A Parquet file's table as columns of cells."""

from io import BytesIO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq


def extent(data: bytes) -> tuple[int, int]:
    """The file's cells and unpacked bytes, from its footer alone."""
    footer = pq.read_metadata(BytesIO(data))
    groups = map(footer.row_group, range(footer.num_row_groups))
    return footer.num_rows * footer.num_columns, sum(group.total_byte_size for group in groups)


def read_table(data: bytes) -> pd.DataFrame:
    """The columns that hold single values, those of a named index included."""
    fields = pq.read_schema(BytesIO(data))
    flat = [field.name for field in fields if not pa.types.is_nested(field.type)]
    # As a dictionary, a long text that many rows share is held once.
    table = pq.ParquetFile(BytesIO(data), read_dictionary=flat).read(flat).to_pandas()
    named = [name for name in table.index.names if name is not None]
    return table.reset_index(named) if named else table
