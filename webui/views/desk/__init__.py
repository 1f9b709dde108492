"""The owner's desk: the forms that make edits, and the pages that show them."""
