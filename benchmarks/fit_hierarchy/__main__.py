"""Fits the weights of readings and parents to labelled sites.

python -m benchmarks.fit_hierarchy FOLDER...              writes cala_core/mining/weights.toml
python -m benchmarks.fit_hierarchy FOLDER... --folds 3    only judges: each site by weights fitted without it

A FOLDER is a workspace with one site (`cala index SITE --data FOLDER`) and a file `labels.json`:

    {"parents": {"/shop/knife": ["/shop/", "/sale/"], ...}, "main_menu": ["/shop/", ...]}
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from benchmarks.fit_hierarchy.labelled import LabelledSite
from benchmarks.fit_hierarchy.priors import PRIORS
from benchmarks.fit_hierarchy.regression import Choice, fit
from cala_core.mining import weights as shipped
from cala_core.mining.weights import Weights

_ROUNDS = 3  # the features depend on the tree, and so on the weights
_BANDS = (0.5, 0.7, 0.85, 0.95, 1)  # of confidence


def fit_weights(sites: Sequence[LabelledSite]) -> Weights:
    weights = PRIORS
    for _ in range(_ROUNDS):
        of_readings: dict[str, list[Choice]] = defaultdict(list)
        of_standing: dict[str, list[Choice]] = defaultdict(list)
        of_parents: list[Choice] = []
        for site in sites:
            inference = site.detected.infer(weights)
            for reading, is_right, weight in site.verdicts(inference):
                of_readings[reading.kind].append(Choice([reading.features | {"bias": 1}], [is_right], weight))
                if reading.standing:
                    of_standing[reading.kind].append(Choice([reading.standing], [is_right], weight))
            of_parents += site.choices_of_parent(inference)
        weights = Weights(
            {kind: fit(of_readings[kind], priors) for kind, priors in PRIORS.readings.items()},
            {kind: fit(of_standing[kind], priors) for kind, priors in PRIORS.standing.items()},
            fit(of_parents, PRIORS.parents),
        )
    return weights


def judge(sites: Sequence[LabelledSite], folds: int) -> None:
    """Print the share of right parents for each site, and for each band of confidence. Every site counts alike."""
    shares = []
    bands: dict[float, list[tuple[float, float, bool]]] = defaultdict(list)
    for fold in range(folds):
        left_out = sites[fold::folds]
        weights = fit_weights([site for site in sites if site not in left_out])
        for site in left_out:
            inference = site.detected.infer(weights)
            shares.append(mean(inference.parents[page] in right for page, right in site.parents.items()))
            print(f"{site.name:<30}{shares[-1]:.3f}")
            for page, right in site.parents.items():
                if chosen := inference.chosen(page):
                    band = next(top for top in _BANDS if chosen.confidence <= top)
                    bands[band].append((1 / len(site.parents), chosen.confidence, chosen.parent in right))
    print(f"{'mean':<30}{mean(shares):.3f}\n\nconfidence up to  share of pages  claimed  right")
    for top, edges in sorted(bands.items()):
        total = sum(part for part, _, _ in edges)
        claimed = sum(part * confidence for part, confidence, _ in edges) / total
        right_share = sum(part for part, _, is_right in edges if is_right) / total
        print(f"{top:>16.2f}{total / len(sites):>16.2f}{claimed:>9.2f}{right_share:>7.2f}")


def as_toml(weights: Weights) -> str:
    tables = {f"readings.{json.dumps(kind)}": own for kind, own in weights.readings.items()}
    tables |= {f"standing.{json.dumps(kind)}": own for kind, own in weights.standing.items()}
    lines = ["# Written by `python -m benchmarks.fit_hierarchy`. Each weight adds to the logarithm of the odds."]
    for name, table in ({"parents": weights.parents} | tables).items():
        lines += ["", f"[{name}]", *(f"{json.dumps(feature)} = {weight}" for feature, weight in table.items())]
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--folds", type=int)
    options = parser.parse_args()
    sites = [LabelledSite(folder) for folder in options.folders]
    if options.folds:
        judge(sites, options.folds)
    else:
        Path(shipped.__file__).with_suffix(".toml").write_text(as_toml(fit_weights(sites)))


if __name__ == "__main__":
    main()
