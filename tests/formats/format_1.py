"""What version 0.1.0 stored for a small site, and in `answers.json` what it answered from that."""

import json
import tarfile
from pathlib import Path

from tests.cluster.foreign import fill


def unpack(folder):
    with tarfile.open(Path(__file__).with_name("format_1.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


def load_cluster(folder, backend, dump="cluster.json"):
    """Put the stored indices into the cluster, under the name that `backend` has."""
    for name, index in json.loads((folder / dump).read_text().replace("INDEX", backend.index)).items():
        fill(backend.connection, name, index.pop("documents"), **index)
