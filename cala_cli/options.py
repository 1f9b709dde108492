"""Options that several commands share."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., None])

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

DEFAULT_DATA = Path("cala-data")

data_option = click.option(
    "--data", type=FOLDER, default=DEFAULT_DATA, show_default=True, help="The folder in which cala keeps its sites."
)
config_option = click.option(
    "--config", "config_path", type=FILE, help="The settings file.  [default: cala.toml, if there is one]"
)
out_option = click.option("--out", type=FILE, help="Write to this file.")


class Formats:
    """The forms that a command writes. `--format` chooses one, or else the ending of `--out` does."""

    def __init__(self, by_ending: Mapping[str, str], default: str) -> None:
        self._by_ending, self._default = by_ending, default

    def option(self, command: _Command) -> _Command:
        return click.option(
            "--format",
            "form",
            type=click.Choice(list(self._by_ending.values())),
            help=f"The form to write.  [default: by the ending of --out, else {self._default}]",
        )(command)

    def choose(self, form: str | None, out: Path | None) -> str:
        return form or self._by_ending.get(out.suffix.lower() if out else "", self._default)
