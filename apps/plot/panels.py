"""What a picture is made of, between reading and drawing."""

from collections.abc import Sequence
from dataclasses import dataclass, field

Numbers = Sequence[float]


@dataclass
class Curve:
    x: Numbers
    y: Numbers
    label: str = ""
    band: tuple[float, float, float] | None = None  # where a mean starts, the mean, its error


@dataclass
class Chart:
    title: str
    x_label: str
    y_label: str
    curves: list[Curve] = field(default_factory=list)
    is_logarithmic: bool = False
    is_raster: bool = False


@dataclass
class Bars:
    title: str
    seconds: dict[str, float]


Panel = Chart | Bars
