"""Making a study for a workspace, adding logs to it, and asking it about other days."""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from cala_core.errors import CalaError
from cala_core.study.periods import Question
from indexer.logs.files import LogFile
from indexer.logs.saved import SavedStudy, check_name, load_study, new_file, no_such_study, save_study, totals_of
from indexer.logs.settings import LogSettings
from indexer.logs.sites import KnownSite
from indexer.logs.study import study_logs


class Studies(Struct):
    """Those of one site."""

    data: Path
    site: KnownSite
    settings: LogSettings = LogSettings()

    def keep(
        self,
        files: Sequence[LogFile],
        name: str | None = None,
        add: bool = False,
        question: Question = Question(),  # noqa: B008 (frozen)
        limit_mb: int | None = None,
        progress: Callable[[str], None] = lambda _: None,
    ) -> SavedStudy:
        """Make a new study, or with `add` extend the one of this name if there is one. All days are kept."""
        if name is not None:
            check_name(name)
        earlier = load_study(self.data, self.site.key, name)
        if name and earlier and not add:
            raise CalaError(f"There is a study {name!r} already. Add the logs to it, or choose another name.")
        totals = self._totals(earlier) if name and earlier else None
        draft = new_file(self.data, self.site.key, ".parquet")
        try:
            study = study_logs(files, self.site, self.settings, limit_mb, progress, question, totals, draft, bool(name))
            # Studying the same logs once more, say to apply their links, makes no second study.
            if not name and earlier and earlier.report == study.report:
                draft.unlink()
                return earlier
            links, replacing = study.choices.learnt_links(), earlier if name else None
            return save_study(self.data, self.site.key, study.report, links, study.views, draft, name, replacing)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise

    def ask(self, name: str, question: Question) -> SavedStudy:
        """The study of those days, against today's tree. Nothing is written."""
        if not (saved := load_study(self.data, self.site.key, name)):
            raise no_such_study(self.data, self.site.key, name)
        if question == Question() and not saved.totals:
            return saved
        study = study_logs([], self.site, self.settings, question=question, earlier_totals=self._totals(saved))
        return replace(saved, report=study.report, learnt_links=study.choices.learnt_links())

    def _totals(self, saved: SavedStudy) -> Path:
        if not (totals := totals_of(self.data, saved)):
            raise CalaError(
                f"An earlier version of cala made the study {saved.name!r}, and kept only its report. "
                "To add logs or to choose a period, make a new study."
            )
        return totals
