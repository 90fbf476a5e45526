"""Order statistics of small arrays. NumPy's own spend most of their time on checking arguments."""

import numpy as np

from rightpack.domain.picture import Array


def quantile(values: Array, share: float) -> float:
    """The value that so large a share of all the values lies below."""
    flat = values.ravel()
    rank = int(share * len(flat))
    return float(np.partition(flat, rank)[rank])


def median_colour(colours: Array) -> Array:
    """Of N x 3 colours, channel by channel, as float32."""
    middle = len(colours) // 2
    return np.asarray(np.partition(colours.T.astype(np.float32, order="C"), middle)[:, middle])
