"""The names of series, with the spellings of one name brought together."""

import re
from unicodedata import normalize

import numpy as np
import pandas as pd

from warehouse.spreadsheets.words import fold, tidy

_FOOTNOTE_MARK = re.compile(r"(?<=\S)\s*[*†‡¹²³⁰⁴-⁹]+$")


def number_series(
    texts: np.ndarray, cells: pd.DataFrame, add_rows: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's series as a number, and the sorted names that the numbers stand for.

    Names that differ only in spacing are one series. So are those that differ in case, accents,
    dashes or a footnote mark, unless they give different values for one date. A series keeps its
    earliest spelling, so that new rows never rename it.
    """
    codes, spellings = pd.factorize(texts, sort=True)
    keys = pd.Series([fold(normalize("NFKC", _FOOTNOTE_MARK.sub("", s))) for s in spellings])
    is_shared = keys.duplicated(keep=False).to_numpy()
    if not is_shared.any():
        return codes, spellings
    tidied = np.array([tidy(spelling) for spelling in spellings], dtype=object)
    rows = cells[["month", "day", "value"]].assign(code=codes, name=tidied[codes])
    rows = rows.assign(key=keys.to_numpy()[codes])[is_shared[codes]]
    if not add_rows:  # or else the rows of one date are meant to differ
        kinds = rows.dropna().groupby(["key", "month", "day"])[["name", "value"]].nunique()
        rivals = kinds.index[(kinds > 1).all(axis=1)].get_level_values("key")
        rows["key"] = rows["key"].mask(rows["key"].isin(rivals), rows["name"])
    rows = rows.sort_values(["month", "day", "name"]).drop_duplicates("code")
    names = spellings.copy()
    names[rows["code"]] = rows.groupby("key")["name"].transform("first")
    merged, names = pd.factorize(names, sort=True)
    return merged[codes], names
