"""Text to vectors, with the extra `semantic`. Importing this package alone loads none of its libraries."""

import logging
import os
import threading
from functools import cache
from importlib.util import find_spec

from cala_core.errors import CalaError
from cala_core.search.semantic import Encoder, Model, SemanticSettings

_OFF = ("off", "0", "false", "no")


class ModelUnavailable(CalaError):
    """Its message is one line."""


def is_wanted(settings: SemanticSettings) -> bool:
    return settings.enabled and os.environ.get("CALA_SEMANTIC", "").lower() not in _OFF


def is_on(settings: SemanticSettings) -> bool:
    return is_wanted(settings) and is_installed()


@cache
def is_installed() -> bool:
    return all(map(find_spec, ("huggingface_hub", "numpy", "onnx", "onnxruntime", "safetensors", "tokenizers")))


def load_encoder(settings: SemanticSettings, *, english: bool) -> Encoder:
    if not is_installed():
        raise ModelUnavailable("Search by meaning needs `pip install 'cala-search[semantic]'`.")
    from indexer.embedding.encoder import load

    return load(settings.model_for(english=english), english)


class QueryEncoders:
    """Gives each site the encoder that its pages were embedded with. Where it cannot, it says why, once."""

    def __init__(self, settings: SemanticSettings) -> None:
        self._settings = settings
        self._loading = threading.Lock()
        self._loaded: dict[Model, Encoder | None] = {}

    def __call__(self, site: str, model: Model) -> Encoder | None:
        if not is_wanted(self._settings):
            return None
        with self._loading:
            if model not in self._loaded:
                try:
                    self._loaded[model] = self._load(model)
                except ModelUnavailable as error:
                    self._loaded[model] = None
                    logging.getLogger(__name__).warning("%s is searched by words alone. %s", site, error)
            return self._loaded[model]

    def _load(self, model: Model) -> Encoder:
        encoder = load_encoder(self._settings, english=model.is_english)
        if encoder.model.digest != model.digest:
            raise ModelUnavailable(
                f"It was embedded with {model.name}, whose weights are not those of {encoder.model.name} here. "
                "Name that model in [semantic], or run `cala publish`."
            )
        return encoder
