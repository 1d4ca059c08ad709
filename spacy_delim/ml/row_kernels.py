"""Compiled functions of one row at a time, which write into their arguments."""

import numpy
from numpy import float32, ndarray

from ..compiling import compiled

_ONE, _HALF = float32(1.0), float32(0.5)
# Abramowitz and Stegun, 7.1.28: erf within 3e-7. Unlike the library's erf, it vectorizes.
_A1, _A2, _A3, _A4, _A5, _A6 = map(
    float32, (0.0705230784, 0.0422820123, 0.0092705272, 0.0001520143, 0.0002765672, 0.0000430638)
)
_SATURATED = float32(5.0)


@compiled
def add_and_normalize(
    x: ndarray, change: ndarray, gain: ndarray, shift: ndarray, epsilon: float
) -> None:
    """x = LayerNorm(x + change), for (rows, width) arrays."""
    size = x.shape[1]
    for i in range(len(x)):
        total = squares = float32(0.0)
        for k in range(size):
            x[i, k] += change[i, k]
            total += x[i, k]
        mean = total / float32(size)
        for k in range(size):
            squares += (x[i, k] - mean) * (x[i, k] - mean)
        scale = _ONE / numpy.sqrt(squares / float32(size) + float32(epsilon))
        for k in range(size):
            x[i, k] = (x[i, k] - mean) * scale * gain[k] + shift[k]


@compiled
def gelu(x: ndarray) -> None:
    for i in range(len(x)):
        for k in range(x.shape[1]):
            size = abs(x[i, k])
            z = size * float32(0.5**0.5)
            z = _SATURATED if z > _SATURATED else z
            p = _ONE + z * (_A1 + z * (_A2 + z * (_A3 + z * (_A4 + z * (_A5 + z * _A6)))))
            p *= p
            p *= p
            p *= p
            x[i, k] = _HALF * (x[i, k] + size - size / (p * p))


@compiled
def round_inputs(x: ndarray, steps: ndarray, whole: ndarray) -> None:
    """Write each row's step, and its values in steps above or below 128."""
    bits = x.view(numpy.int32)
    for i in range(len(x)):
        largest = numpy.int32(1 << 28)  # as a float, a little above zero
        for k in range(x.shape[1]):  # sizes are in the order of their bits, and this vectorizes
            largest = max(largest, numpy.int32(bits[i, k] & 0x7FFFFFFF))
        steps[i] = numpy.int32(largest).view(float32) / float32(127)
        inverse = _ONE / steps[i]
        for k in range(x.shape[1]):
            whole[i, k] = numpy.int32(x[i, k] * inverse + float32(128.5))


@compiled
def restore_sums(y: ndarray, steps: ndarray, scales: ndarray, bias: ndarray) -> None:
    """`y` comes with the bits of int32 sums."""
    for i in range(len(y)):
        row, step = y[i], steps[i]
        for k in range(len(row)):
            row[k] = float32(float32(row[k]).view(numpy.int32)) * step * scales[k] + bias[k]
