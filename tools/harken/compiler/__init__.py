"""The compiler from int8 .tflite models to C.

reader -> simplify -> streaming -> lowering -> memory -> kernels -> generate
"""

from harken.compiler.generate import GeneratedNetwork, LayerInfo
from harken.compiler.network import Network, program_sources

__all__ = ["GeneratedNetwork", "LayerInfo", "Network", "program_sources"]
