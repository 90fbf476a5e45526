"""Measures the finished networks on pairs that they never saw. Recognition takes its limits from these tables."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from rightpack.recognition.compare.networks import OUTPUTS
from training.comparator.learning import DEVICE
from training.comparator.loss import EVERYTHING, NOTHING, as_cells, each_change, false_alarms, found
from training.comparator.network import Networks
from training.comparator.pair import CHANGED

SHARES = (0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.5)


@torch.no_grad()
def tables(networks: Networks, chunks: Sequence[list]) -> list[dict[str, list[float]]]:
    """For the screen, the quick comparator and the close one: tables with a logit for each of SHARES.

    So large a share of the changes stay below it (`missed`), or of those that the close comparator finds (`lost`).
    So large a share of the sound pairs reach it (`alarms`).
    """
    peaks, alarms = [], []
    for chunk in chunks:
        known, seen, labels, changes = (torch.from_numpy(each).to(DEVICE) for each in chunk)
        blocks, *comparators = networks(known, seen)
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
    real = logits[(logits > NOTHING) & (logits < EVERYTHING)].cpu().numpy()
    return np.quantile(real, shares).round(2).tolist() if len(real) else []
