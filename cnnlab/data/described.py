"""A data set's images, which tell a model how they were framed and what their classes are called.

Otherwise a model built by hand would read new picture files unlike those that it learned from.
"""

from typing import Any

import numpy as np


class Described(np.ndarray[Any, Any]):
    """`described` is (framing, class names). Slices, arithmetic and concatenation keep it."""

    def __array_finalize__(self, source: Any) -> None:
        self.described = getattr(source, "described", None)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else super().__array_wrap__(array, context)

    def __array_function__(self, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
        result = super().__array_function__(func, types, args, kwargs)
        if func is np.concatenate:
            (result := result.view(Described)).described = self.described
        return result
