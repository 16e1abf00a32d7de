"""Writing made-up spreadsheets, and reading them back as plain dictionaries."""

import math
from datetime import date, datetime

import openpyxl
import pytest
import xlwt

from warehouse.errors import HighseasonError
from warehouse.spreadsheets.options import SheetOptions
from warehouse.spreadsheets.reader import read_counts

TODAY = date(2026, 6, 15)


def write(folder, text, name="site.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def workbook(path, sheets):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook(write_only=True)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
    else:
        book, as_date = xlwt.Workbook(), [xlwt.easyxf(num_format_str="YYYY-MM-DD")]
        for name, rows in sheets.items():
            sheet = book.add_sheet(name)
            for i, row in enumerate(rows):
                for j, cell in enumerate(row):
                    sheet.write(i, j, cell, *as_date * isinstance(cell, datetime))
    book.save(path)
    return path


def by_month(values):
    return {str(month): None if math.isnan(value) else value for month, value in values.items()}


def read(path, today=TODAY, **options):
    rows = read_counts(path, SheetOptions(**options), today).set_index("month")
    return {name: by_month(values) for name, values in rows.groupby("destination")["visitors"]}


def counts(path, today=TODAY, **options):
    """The counts of a file that holds one series."""
    (only,) = read(path, today, **options).values()
    return only


def refusal(message):
    return pytest.raises(HighseasonError, match=message)
