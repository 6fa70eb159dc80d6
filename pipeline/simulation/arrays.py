"""Array types. Agents, items and genres are numbered from 0, and NO_ITEM pads a short row."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Scores = NDArray[np.floating]
Texts = NDArray[np.str_]
Flags = NDArray[np.bool_]

NO_ITEM = -1
