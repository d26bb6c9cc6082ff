"""`fluency`: whether an output has a broken spot that its source does not excuse."""

import numpy as np

from restyle.quality.heads import apply, heads, sigmoid
from restyle.quality.reading import Reading

_EXCUSE, _LENIENCY, _GAIN = 0.8, 0.4, 1.5


def fault(reading: Reading) -> float:
    """The log-odds of a fault anywhere. Odds are summed over the tokens, since a mean would hide one spot."""
    return float(np.logaddexp.reduce(apply(heads().fault, reading.tokens)))


def fluency(source_fault: float, output_fault: float) -> float:
    """From 0 to 1. A source that is long, slangy or broken excuses most of as much in its output."""
    excused = _EXCUSE * np.logaddexp(0, source_fault + 1)
    return float(sigmoid(_GAIN * (_LENIENCY + excused - output_fault)))
