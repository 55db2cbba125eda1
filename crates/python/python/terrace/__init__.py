"""MLIR in Rust: read, build, rewrite, compile and run programs.

>>> import terrace
>>> twice = terrace.compile('''
...   func.func @main(%x: tensor<?xi32>) -> tensor<?xi32> {
...     %0 = arith.addi %x, %x : tensor<?xi32>
...     return %0 : tensor<?xi32>
...   }''')
>>> twice([1, 2, 3])
array([2, 4, 6], dtype=int32)
"""

from ._native import Attribute, Block, Context, Op, Region, Type, Value, __version__, default_context, load, parse
from .builder import Builder, new_module
from .dialect import Dialect
from .errors import Diagnostic, Error
from .patterns import Pattern, pattern
from .program import Program, compile

__all__ = [
    "Attribute",
    "Block",
    "Builder",
    "Context",
    "Diagnostic",
    "Dialect",
    "Error",
    "Op",
    "Pattern",
    "Program",
    "Region",
    "Type",
    "Value",
    "__version__",
    "compile",
    "default_context",
    "load",
    "new_module",
    "parse",
    "pattern",
]
