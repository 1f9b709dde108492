"""A site with labels, and what an inference on it teaches."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urljoin

import msgspec

from benchmarks.fit_hierarchy.regression import Choice
from cala_core.mining import Detected
from cala_core.mining.inference.joint import Inference
from cala_core.mining.navigation import HOME
from cala_core.mining.readings import Reading
from cala_core.patterns.classifier import Classifier
from cala_core.patterns.learning import learn_classes
from cala_core.site import assemble
from indexer.workspace import Workspace

_EXAMPLES_PER_SITE = 40  # however many pages it has, for its pages are right and wrong together
_MOST_FOR_A_PAGE = 0.25  # examples, so that a small site counts for less
_MOST_FOR_A_READING = 4  # examples


class Labels(msgspec.Struct):
    """Pages are named by URL or path."""

    parents: dict[str, list[str]]  # all that are acceptable
    main_menu: list[str] | None = None
    aliases: dict[str, str] | None = None


class LabelledSite:
    def __init__(self, folder: Path) -> None:
        labels = msgspec.json.decode((folder / "labels.json").read_bytes(), type=Labels)
        workspace = Workspace(folder)
        record = workspace.sites()[0]
        site = assemble(workspace.pages(record.key), workspace.redirects(record.key), record.start)
        classify = Classifier(learn_classes(site))
        self.name = folder.name
        self.detected = Detected(site, [classify(page.url) for page in site.pages])
        other_names: dict[str, list[str]] = {}
        for alias, url in (labels.aliases or {}).items():
            other_names.setdefault(url, []).append(alias)

        def pages(urls: list[str]) -> set[int]:
            names = (name for url in urls for name in (url, *other_names.get(url, ())))
            return {page for name in names if (page := site.number(urljoin(record.start, name))) is not None}

        self.parents = {page: pages(right) for url, right in labels.parents.items() if right for page in pages([url])}
        if not self.parents:
            raise SystemExit(f"The labels in {folder} name no page of {record.start}.")
        self._main_menu = None if labels.main_menu is None else pages(labels.main_menu) - {HOME}
        self._per_page = min(_MOST_FOR_A_PAGE, _EXAMPLES_PER_SITE / len(self.parents))

    def choices_of_parent(self, inference: Inference) -> Iterator[Choice]:
        for page, right in self.parents.items():
            if candidates := inference.candidates[page]:
                features = [one.evidence | one.plausibility for one in candidates]
                yield Choice([*features], [one.parent in right for one in candidates], self._per_page)

    def verdicts(self, inference: Inference) -> Iterator[tuple[Reading, bool, float]]:
        """With the weight of each. A reading that is partly right counts partly for, and partly against."""
        for reading, right, weight in (*self._judge_edges(inference), *self._judge_main_menus()):
            yield from ((reading, is_so, weight * part) for is_so, part in ((True, right), (False, 1 - right)) if part)

    def _judge_edges(self, inference: Inference) -> Iterator[tuple[Reading, float, float]]:
        for reading in inference.readings:
            judged = [edge for edge in reading.edges if edge.child in self.parents]
            if judged and reading.kind != "main menu":
                total = sum(edge.strength for edge in judged)
                right = sum(edge.strength for edge in judged if edge.parent in self.parents[edge.child])
                yield reading, right / total, min(_MOST_FOR_A_READING, total * self._per_page)

    def _judge_main_menus(self) -> Iterator[tuple[Reading, float, float]]:
        for subsite in self.detected.subsites:
            if subsite.root == HOME and (wanted := self._main_menu) is not None:
                for menu, reading in subsite.readings.items():
                    shown = set(subsite.first_level(menu))
                    yield reading, len(shown & wanted) / max(1, len(shown | wanted)), 1
