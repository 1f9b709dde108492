"""The hub crawler (chapter 6 of Hernández's thesis): pages that are rich in links, for few requests."""
