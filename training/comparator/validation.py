"""Measures the finished files on pairs that they never saw. Recognition takes its limits from these tables."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from rightpack.recognition.compare.networks import OUTPUTS
from rightpack.recognition.model import Model
from training.comparator.loss import EVERYTHING, NOTHING, as_cells, each_change, false_alarms, found
from training.comparator.pair import CHANGED

SHARES = (0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.5)


def tables(files: Sequence[Path], chunks: Sequence[list]) -> list[dict[str, list[float]]]:
    """For the screen, the quick comparator and the close one: tables with a logit for each of SHARES.

    So large a share of the changes stay below it (`missed`), or of those that the close comparator finds (`lost`).
    So large a share of the sound pairs reach it (`alarms`).
    """
    models, peaks, alarms = [Model(each) for each in files], [], []
    for known, seen, *truth in chunks:
        labels, changes = map(torch.from_numpy, truth)
        inputs = [{"known": ours[None], "seen": theirs[None]} for ours, theirs in zip(known, seen, strict=True)]
        blocks, *comparators = (
            torch.from_numpy(np.concatenate([model.run(**each) for each in inputs])) for model in models
        )
        planes = as_cells(blocks), *(each[:, CHANGED, None] for each in comparators)
        peaks.append(torch.stack([found(each, each_change(changes)).flatten() for each in planes]))
        alarms.append(torch.stack([false_alarms(each, labels) for each in comparators]))
    best, worst = torch.cat(peaks, 1), torch.cat(alarms, 1)
    results = [
        {"shares": list(SHARES), "missed": _quantiles(each, SHARES), "lost": _quantiles(each[best[-1] > 0], SHARES)}
        for each in best
    ]
    for result, logits in zip(results[1:], worst, strict=True):
        result |= {f"{name}_alarms": _quantiles(logits[:, at], 1 - np.array(SHARES)) for at, name in enumerate(OUTPUTS)}
    return results


def _quantiles(logits: Tensor, shares: Sequence[float]) -> list[float]:
    real = logits[(logits > NOTHING) & (logits < EVERYTHING)].numpy()
    return np.quantile(real, shares).round(2).tolist() if len(real) else []
