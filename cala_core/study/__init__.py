"""The study of where visitors go after a search, and which links would have saved them the click.

It follows chapter 7 of Matthias Keller's thesis (2014). `analysis.analyse` turns counted `Traffic` into a `Report`.
"""
