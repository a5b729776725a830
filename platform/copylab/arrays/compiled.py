"""Decorators that compile hot loops with numba."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import caching, event
from numba.extending import intrinsic

log = logging.getLogger(__name__)

_Function = TypeVar("_Function", bound=Callable[..., object])


class _Notice(event.Listener):  # type: ignore[misc]
    """numba reports each function that it has to compile, and none that its cache holds."""

    _told = False

    def on_start(self, started: Any) -> None:
        if not self._told and started.data["dispatcher"].py_func.__module__.startswith("copylab."):
            self._told = True
            log.info("Compiling some loops for this machine. Later runs will start faster.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Notice())


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    allocates = True

    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba would first import all that it needs for compiling, which takes half a second."""
        try:
            from numba.core.runtime import rtsys

            if self.allocates:  # this compiles numba's allocator
                rtsys.initialize(context)
            with self._guard_against_spurious_io_errors():
                return self._load_overload(signature, context)
        except (ImportError, AttributeError, TypeError):  # a later numba may change these
            return super().load_overload(signature, context)


def _cached(function: _Function, **options: object) -> _Function:
    dispatcher = numba.njit(nogil=True, **options)(function)
    dispatcher._cache = _Cache(function)
    dispatcher._cache.allocates = options.get("_nrt", True)
    return cast(_Function, dispatcher)


def compiled(function: _Function) -> _Function:
    """Compile on first use, cache on disk, and run without the GIL."""
    return _cached(function)


def compiled_in_place(function: _Function) -> _Function:
    """Compile and inline a function that allocates no arrays.

    Reference counting is off, since it would slow down threads that share arrays.
    """
    return _cached(function, error_model="numpy", _nrt=False, forceinline=True)


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        byte, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [byte, flag, flag, flag])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [byte], kind)
        address = builder.bitcast(builder.gep(data, [arguments[1]]), byte)
        builder.call(hint, [address, flag(0), flag(3), flag(1)])  # to read, keep near, as data
        return context.get_dummy_value()

    return numba.void(array, numba.int64), generate


# In compiled code, load `array[index]` into the CPU cache. Any index is harmless.
prefetch: Callable[[Any, int], None] = intrinsic(_prefetch)


def _eight_bytes(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.gep(data, [arguments[1]])
        return builder.load(builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    return numba.int64(array, numba.int64), generate


# In compiled code, `array[index : index + 8]` as one number, whose lowest byte is the first.
eight_bytes: Callable[[Any, int], int] = intrinsic(_eight_bytes)
