"""What became of each file's lines."""

from collections import Counter
from collections.abc import Collection, Sequence

from msgspec import Struct

from cala_core.errors import CalaError
from cala_core.study.report import FileRead, SkippedLine
from indexer.logs.database import Database
from indexer.logs.files import LogFile
from indexer.logs.masking import masked
from indexer.logs.reading import LogReader
from indexer.logs.sessions import MINUTE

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
    duplicates = Counter(_remove_copied_lines(db) if len(files) > 1 else {})
    duplicates.update(_remove_repeated_rows(db, reader.tables) if reader.tables else {})
    read = [
        FileRead(file.name, list(formats), lines=0, skipped=0, duplicates=duplicates[number])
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


def _remove_repeated_rows(db: Database, tables: Collection[int]) -> dict[int, int]:
    """An export's rows are in no order, and a query over daily and intraday tables has some twice.

    Where times have no seconds, like rows may be two page views.
    """
    db.run(
        f"""CREATE TABLE repeated AS
        WITH exact AS (
            SELECT file FROM requests WHERE file IN {[*tables]} GROUP BY file HAVING max("at" % {MINUTE}) > 0)
        SELECT rowid AS row, file FROM requests WHERE fate = 'page' AND file IN (FROM exact)
        QUALIFY row_number() OVER (PARTITION BY hash(visitor, "at", request, referrer) ORDER BY rowid) > 1;
        DELETE FROM requests WHERE rowid IN (SELECT row FROM repeated)"""
    )
    return dict(db.rows("SELECT file, count(*) FROM repeated GROUP BY file"))


def _remove_copied_lines(db: Database) -> dict[int, int]:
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
