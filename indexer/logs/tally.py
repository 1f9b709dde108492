"""What became of each file's lines."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from cala_core.errors import CalaError
from cala_core.study.report import FileRead, SkippedLine
from indexer.logs.database import Database
from indexer.logs.files import LogFile
from indexer.logs.masking import masked
from indexer.logs.reading import LogReader

SKIPPED_SHOWN = 5


class Tally(Struct):
    files: list[FileRead]
    fates: Counter[str]
    skipped_lines: list[SkippedLine]
    no_logs: list[str]  # names of files
    not_utf8: list[str]
    read_before: list[str]


def tally(db: Database, files: Sequence[LogFile], reader: LogReader) -> Tally:
    """Count the lines, after removing those that were read twice. Fails if no line is a request."""
    duplicates = _remove_duplicates(db) if len(files) > 1 else {}
    read = [
        FileRead(file.name, list(formats), lines=0, skipped=0, duplicates=duplicates.get(number, 0))
        for number, (file, formats) in enumerate(zip(files, reader.formats, strict=True))
    ]
    fates: Counter[str] = Counter()
    for number, fate, count in db.rows("SELECT file, fate, count(*) FROM requests GROUP BY ALL"):
        fates[fate] += count
        read[number].lines += count
        read[number].skipped += count * (fate == "skipped")
    skipped = [
        SkippedLine(files[number].name, masked(line))
        for number, line in db.rows(f"SELECT file, line FROM requests WHERE line IS NOT NULL LIMIT {SKIPPED_SHOWN}")
    ]
    read_before = [file.name for file, bookmark in zip(files, reader.bookmarks, strict=True) if bookmark.is_at_end]
    if read_before or any(file.lines > file.skipped for file in read):
        read = [file for file in read if file.lines or file.name not in read_before]
        return Tally(read, fates, skipped, list(reader.refusals), list(reader.not_utf8), read_before)
    if skipped:
        formats = next(file.formats[0] for file in read if file.skipped)
        raise CalaError(f"No line of {skipped[0].file} fits {formats}. The first is: {skipped[0].text}")
    if reader.refusals:
        raise next(iter(reader.refusals.values()))
    raise CalaError(f"There are no requests in {files[0].name if len(files) == 1 else 'these files'}.")


def _remove_duplicates(db: Database) -> dict[int, int]:
    """Where two files are copies of one log, whole or in part, one holds the other's first line.

    Only then are their lines compared, so that two servers' like lines stay two. A line is kept by the file that has
    it most often.
    """
    pairs = db.rows(
        """WITH firsts AS (
            SELECT file, arg_min(fingerprint, rowid) AS fingerprint FROM requests WHERE line IS NULL GROUP BY file)
        SELECT DISTINCT firsts.file, requests.file
        FROM firsts JOIN requests ON requests.fingerprint = firsts.fingerprint AND requests.file <> firsts.file"""
    )
    if not pairs:
        return {}
    overlapping = f"file IN {tuple({number for pair in pairs for number in pair})}"
    db.run(
        f"""CREATE TABLE surplus AS
        WITH copies AS (SELECT fingerprint, file, count(*) AS lines FROM requests WHERE {overlapping} GROUP BY ALL)
        FROM copies QUALIFY row_number() OVER (PARTITION BY fingerprint ORDER BY lines DESC, file) > 1;
        DELETE FROM requests USING surplus
        WHERE requests.fingerprint = surplus.fingerprint AND requests.file = surplus.file"""
    )
    return dict(db.rows("SELECT file, sum(lines) FROM surplus GROUP BY file"))
