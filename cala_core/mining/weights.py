"""How much each feature counts. `benchmarks.fit_hierarchy` fits the weights and writes them to `weights.toml`."""

from importlib.resources import files

import msgspec


class Weights(msgspec.Struct):
    readings: dict[str, dict[str, float]]  # by kind of reading, and by feature
    standing: dict[str, dict[str, float]]  # the same, for how a reading fares among the others
    parents: dict[str, float]  # by witness, and by feature of plausibility


WEIGHTS = msgspec.toml.decode(files(__package__).joinpath("weights.toml").read_bytes(), type=Weights)
