"""Reading a learner's own CSV, TSV or Excel file.

``delimited`` and ``workbook`` turn a file into rows of cells. ``layout`` and ``totals`` find the
table among those rows. ``convert`` gives each column a type from its ``candidates``, using
``numbers``, ``units`` and ``dates``; where two remain, ``conventions`` picks one or asks.
"""

from helpers.tables.read import read_table

__all__ = ["read_table"]
