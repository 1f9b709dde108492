import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from cala_core.errors import CalaError
from indexer.edits.history import FILE_NAME, History, Undo
from indexer.edits.search import Synonyms


def test_editors_who_work_at_once_lose_nothing(tmp_path):
    edits = [Synonyms(["a", str(number)]) for number in range(24)]
    with ThreadPoolExecutor(8) as pool:
        numbers = list(pool.map(lambda edit: History(tmp_path).add(edit, ""), edits))
    assert History(tmp_path).in_force() == dict(zip(numbers, edits, strict=True))


def test_undoing_is_a_row_and_the_last_word_counts(tmp_path):
    history = History(tmp_path)
    first, second = (history.add(Synonyms(["a", word]), "") for word in "bc")
    for _ in range(2):
        history.add(Undo(first), "")
    assert list(history.in_force()) == [second]
    History(tmp_path).add(Undo(first, is_redo=True), "")
    assert (list(history.in_force()), len(history.rows())) == ([first, second], 5)


def test_a_newer_or_damaged_file_is_refused(tmp_path):
    History(tmp_path).add(Synonyms(["a", "b"]), "")
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(CalaError, match="newer version"):
        History(tmp_path).add(Undo(1), "")
    (tmp_path / FILE_NAME).write_text("not a database" * 20)
    with pytest.raises(CalaError, match="Cannot use the edits"):
        History(tmp_path).rows()
