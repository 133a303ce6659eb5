"""How a convolution or a pool slides over the height and width of its input."""

from dataclasses import dataclass

from harken.compiler.graph import Operator, check

SLIDING = ("CONV_2D", "DEPTHWISE_CONV_2D", "MAX_POOL_2D", "AVERAGE_POOL_2D")
SAME, VALID = 0, 1


@dataclass(frozen=True)
class Slide:
    """Along one axis."""

    taps: int
    stride: int
    dilation: int
    outputs: int
    before: int
    after: int
    """Padding at each end."""

    @property
    def span(self) -> int:
        return (self.taps - 1) * self.dilation + 1


def slides(op: Operator) -> tuple[Slide, Slide]:
    options = op.options
    if "POOL" in op.kind:
        height, width = options["filterHeight"], options["filterWidth"]
    else:
        _, height, width, _ = op.inputs[1].shape

    def slide(size: int, taps: int, axis: str) -> Slide:
        stride, dilation = options[f"stride{axis}"], options.get(f"dilation{axis}Factor", 1)
        check(min(taps, stride, dilation) > 0, "a size or stride is not positive")
        span = (taps - 1) * dilation + 1
        starts = {SAME: size, VALID: size - span + 1}[options["padding"]]
        outputs = -(-starts // stride)
        check(outputs > 0, "the filter is larger than the input")
        padding = max((outputs - 1) * stride + span - size, 0)
        return Slide(taps, stride, dilation, outputs, padding // 2, padding - padding // 2)

    _, rows, columns, _ = op.inputs[0].shape
    return slide(rows, height, "H"), slide(columns, width, "W")
