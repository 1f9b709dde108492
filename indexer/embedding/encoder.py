"""A sentence-transformers model, fetched once and run on the CPU."""

import json
import logging
from functools import cache
from hashlib import file_digest
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation
from xxhash import xxh3_64

from cala_core.search.semantic import Model
from indexer.embedding import ModelUnavailable

_CONFIG, _TOKENIZER, _WEIGHTS = _FILES = "config.json", "tokenizer.json", "model.safetensors"
_MOST_TOKENS = 128
_GRAPH_VERSION = 1  # of `bert.to_onnx`, whose result is kept


class BertEncoder:
    """Threads may share it. Texts go in one by one, since a batch's other texts would change the rounding."""

    def __init__(self, name: str, folder: Path, is_english: bool) -> None:
        config = json.loads((folder / _CONFIG).read_bytes())
        if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
            raise ValueError("it is not a BERT model")
        with (folder / _WEIGHTS).open("rb") as weights:
            self.model = Model(name, file_digest(weights, xxh3_64).hexdigest(), is_english, config["hidden_size"])
        tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MOST_TOKENS)
        self._tokenizer = tokenizer.compile()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # The graph is fused already where that helps. Further fusion makes normalisation slower.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        graph = _graph(folder, self.model.digest)
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def encode(self, text: str) -> bytes:
        ids = self._tokenizer.encode(text.encode(errors="replace").decode()).ids
        [[tokens]] = self._session.run(None, {"input_ids": np.array([ids], np.int64)})
        mean = tokens.mean(axis=0)
        return bytes((mean / np.linalg.norm(mean)).astype("<f2").tobytes())


@cache
def load(name: str, is_english: bool) -> BertEncoder:
    try:
        return BertEncoder(name, Path(name) if Path(name).is_dir() else _fetched(name), is_english)
    except (
        Exception
    ) as error:  # the hub's client, its HTTP library and the readers of three formats each have their own
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise ModelUnavailable(f"The model {name} cannot be had ({cause}).") from error


def _fetched(name: str) -> Path:
    """The hub is asked only for what its cache lacks."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    files = [try_to_load_from_cache(name, file) for file in _FILES]
    if not all(isinstance(file, str) for file in files):
        # Without a network this fails at once, where a download would log half a minute of retries.
        get_hf_file_metadata(hf_hub_url(name, _CONFIG))
        logging.getLogger(__name__).warning("Fetching the model %s for search by meaning. This is done once.", name)
        files = [hf_hub_download(name, file) for file in _FILES]
    return Path(str(files[0])).parent


def _graph(folder: Path, digest: str) -> Path | bytes:
    """Converted once, and kept in the hub's cache where that can be written to."""
    from huggingface_hub.constants import HF_ASSETS_CACHE

    kept = Path(HF_ASSETS_CACHE, "cala", f"{digest}-{_GRAPH_VERSION}.onnx")
    if kept.is_file():
        return kept
    from safetensors.numpy import load_file

    from indexer.embedding.bert import to_onnx

    graph = to_onnx(json.loads((folder / _CONFIG).read_bytes()), load_file(folder / _WEIGHTS))
    try:
        kept.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=kept.parent, delete=False) as draft:  # other processes may be doing the same
            draft.write(graph)
        Path(draft.name).replace(kept)
    except OSError:
        return graph
    return kept
