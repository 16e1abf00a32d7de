import numpy as np
import pandas as pd
import pytest

from warehouse.export import save_table

MADE_UP = pd.DataFrame({"destination": ["=1+1", "lake"], "forecast": [1.5, np.nan]})


@pytest.mark.parametrize(
    ("suffix", "read", "text"),
    [
        (".parquet", pd.read_parquet, "=1+1"),
        (".XLSX", pd.read_excel, "=1+1"),
        (".csv", pd.read_csv, "'=1+1"),
    ],
)
def test_a_table_is_saved_as_its_name_says_and_text_stays_text(tmp_path, suffix, read, text):
    save_table(path := tmp_path / f"table{suffix}", MADE_UP)
    pd.testing.assert_frame_equal(read(path), MADE_UP.assign(destination=[text, "lake"]))
