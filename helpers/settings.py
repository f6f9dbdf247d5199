"""The libraries' own settings, under which the key runs whatever a learner has changed."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any


@contextmanager
def usual_settings() -> Iterator[None]:
    """Undo, for a while, each global setting that changes what a library computes."""
    with ExitStack() as stack:

        def use(value: Any, get: Callable[[], Any], put: Callable[[Any], object]) -> None:
            stack.callback(put, get())
            put(value)

        # A library that is not imported yet still has its defaults.
        if sklearn := sys.modules.get("sklearn"):
            off = ["assume_finite", "enable_metadata_routing", "skip_parameter_validation"]
            usual = sklearn.config_context(transform_output="default", **dict.fromkeys(off, False))
            stack.enter_context(usual)
        if torch := sys.modules.get("torch"):
            use(torch.float32, torch.get_default_dtype, torch.set_default_dtype)
            stack.enter_context(torch.enable_grad())
        if keras := sys.modules.get("keras"):
            use("float32", keras.config.dtype_policy, keras.config.set_dtype_policy)
            use("float32", keras.config.floatx, keras.config.set_floatx)
        yield
