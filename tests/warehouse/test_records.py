import csv
from datetime import date
from io import StringIO

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from warehouse.errors import HighseasonError
from warehouse.sources.records import read_counts, read_days, read_records
from warehouse.spreadsheets.words import tidy

CELLS = st.text(st.characters(exclude_categories=["Cs"]) | st.sampled_from(',;"\n\t|'))
FORMATS = ["%Y-%m-%d", "%Y/%m/%d 23:59", "%Y-%m-%dT01:02:03.5+02:00", "%d/%m/%Y", "%m/%d/%Y"]
FORMATS += ["%d.%m.%Y", "%d %B %Y", "%b %d, %Y", "%a %b %d, %Y 9:05 pm", "%A, %d %B %Y at 10:00"]


@given(st.lists(CELLS.map(tidy), min_size=1), st.sampled_from(",;\t|"), st.booleans())
def test_any_text_survives_any_delimiter_and_a_title_above_the_header(titles, delimiter, is_titled):
    text = StringIO(newline="")
    rows = [["Author", " TITLE", "Id"], *(["someone", title, 7] for title in titles)]
    csv.writer(text, delimiter=delimiter).writerows([["An export"], []] * is_titled + rows)
    text.seek(0)
    records, _ = read_records(text, {"title": ["title"], "id": ["id"]}, "f")
    assert records.to_dict("list") == {"title": titles, "id": ["7"] * len(titles)}


@given(st.lists(st.dates(date(1990, 1, 1), date(2060, 1, 1))), st.sampled_from(FORMATS))
def test_days_are_read_back_once_one_of_them_shows_the_order(days, date_format):
    days = [*days, date(2020, 1, 31)]
    texts = pd.Series([day.strftime(date_format) for day in days])
    assert read_days(texts, "f").dt.date.tolist() == days


@pytest.mark.parametrize("date_format", ["%d/%m/%Y", "%d/%m/%Y %H:%M"])
def test_an_ambiguous_day_needs_a_format(date_format):
    texts = pd.Series(["03/04/2020 10:15"])
    with pytest.raises(HighseasonError, match="may be 2020-04-03 or 2020-03-04; set `date_format`"):
        read_days(texts, "f")
    assert read_days(texts, "f", date_format)[0] == pd.Timestamp("2020-04-03")


@pytest.mark.parametrize(
    "texts", [["13/01/2020", "01/13/2020"], ["2020-02-30"], ["January 2020"], [""], ["43831"]]
)
def test_what_is_not_a_day_is_refused(texts):
    with pytest.raises(HighseasonError, match="as a date"):
        read_days(pd.Series(texts), "f")


@pytest.mark.parametrize(
    ("text", "date_format"),
    [
        ("3. April 2020, 10:15", None),
        ("3 de abril de 2020", None),
        ("3. Apr 2020, 10:15", "%d. %b %Y, %H:%M"),
        ("3 avril 2020", "%d %B %Y"),
        ("Fri 20/04/03", "%y/%m/%d"),
        ("03042020", "%d%m%Y"),
        ("Posted 03.04.2020, 10:15", "Posted %d.%m.%Y, %H:%M"),
        ("2020-04-03", "%m/%d/%Y"),
    ],
)
def test_a_day_is_read_in_any_language_or_in_its_format(text, date_format):
    assert read_days(pd.Series([text]), "f", date_format)[0] == pd.Timestamp("2020-04-03")


def test_a_month_that_differs_by_language_is_read_only_beside_one_that_shows_it():
    with pytest.raises(HighseasonError, match="as a date"):
        read_days(pd.Series(["5 lip 2020"]), "f")  # July in Poland, June in Croatia
    assert read_days(pd.Series(["5 lip 2020", "5 sty 2020"]), "f")[0].month == 7


@pytest.mark.parametrize("text", ["1.5", "1,234.5", "1.2k", "9" * 16])
def test_what_is_not_a_whole_number_is_refused(text):
    with pytest.raises(HighseasonError, match="is not a whole number"):
        read_counts(pd.Series([text]), "f")


def test_a_message_shows_the_date_but_no_name_beside_it():
    with pytest.raises(HighseasonError, match="record 3: cannot read 'Jan 5, 2020 … …'"):
        read_days(pd.Series(["2020-01-01", "2020-01-01", "Jan 5, 2020 by traveller42"]), "f")


@given(st.integers(-(10**12), 10**12), st.sampled_from(["", ",", ".", " ", "\u202f", "'"]))
def test_counts_are_read_back_with_any_thousands_separator(count, separator):
    texts = pd.Series([f"{count:,}".replace(",", separator), f"{count}.0", "", "-"])
    assert read_counts(texts, "f").fillna(0.5).tolist() == [count, count, 0.5, 0.5]


@given(CELLS)
def test_any_text_gives_records_or_a_plain_error(junk):
    for text in (junk, "day,count\n" + junk, f"day,count\n{junk},{junk}"):
        try:
            records, _ = read_records(
                StringIO(text, newline=""), {"day": ["day"], "count": ["count"]}, "f"
            )
            assert len(read_days(records["day"], "f")) == len(read_counts(records["count"], "f"))
        except HighseasonError as error:
            assert "\n" not in str(error)
