"""Trains the screen and the two comparators: python -m training.comparator SET...

docs/contributing/comparator.md is their model card.
"""

import argparse
from pathlib import Path

from rightpack.recognition.compare.networks import WEIGHTS
from training.comparator.supply import Supply, columns_of

VALIDATION_PAIRS = 12_000  # drawn ones, and as many real ones
VALIDATION_ALBUMS = 6  # one in so many


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, help="test sets of real photos whose licence allows training")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--minutes", type=float, default=600, help="how long to train")
    parser.add_argument("--batch", type=int, default=32)
    parser.add_argument("--pool", type=int, default=100_000, help="how many examples to keep, at 59 kB each")
    parser.add_argument("--work", type=Path, default=Path("training-work"), help="keeps the aligned photos")
    parser.add_argument("--out", type=Path, default=WEIGHTS[0].parent)
    options = parser.parse_args()
    albums = [path for each in options.sets for path in _albums(each, options.work / each.name)]
    held_back = albums[::VALIDATION_ALBUMS]
    supply = Supply([each for each in albums if each not in held_back], str(options.seed))
    coming = [each for real_share in (0, 1) for each in supply.validation(held_back, VALIDATION_PAIRS, real_share)]

    # The processes that make examples import this module, and need no PyTorch.
    from training.comparator.learning import train
    from training.comparator.weights import export, finish

    networks = train(supply, options.minutes, options.batch, options.pool, options.seed)
    files = [options.out / each.name for each in WEIGHTS]
    for network, file in zip(networks.children(), files, strict=True):
        export(network, file)
    finish(files, [columns_of(each.result()) for each in coming])
    supply.close()


def _albums(test_set: Path, folder: Path) -> list[Path]:
    """They are made once. A machine that is given the folder needs neither the photos nor recognition's libraries."""
    if not folder.exists():
        from training.comparator.albums import save_albums

        save_albums(test_set, folder)
    return sorted(folder.glob("*.npz"))


if __name__ == "__main__":
    main()
