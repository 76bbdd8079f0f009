"""Sixteen numbers that the processor works on together (SIMD), as a type for compiled code.

A Kalman filter cannot be vectorised along time, because each step needs the one before. It can be across Markov
chains. `Lanes` holds one number for each of sixteen chains, and takes the usual arithmetic, so that the filters read
like code for one chain and run several times as fast. A comparison gives 1 or 0 in each lane.

Arrays that are shared with NumPy are C-contiguous, with the chains along their last axis. `load(a, (i, c))` is
`a[i, c : c + WIDTH]`. Indices are not checked.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_jitable, register_model, type_callable

WIDTH = 16
Lanes = Any
"""For annotations. The type exists only inside compiled functions."""

inlined: Any = register_jitable(error_model="numpy", forceinline=True, _nrt=False)
"""Marks a function that compiled functions call. It must neither make nor return an array: it counts no references,
which for a tuple of arrays would cost more than its arithmetic."""
_intrinsic: Any = intrinsic


class _LanesType(types.Type):
    pass


_LANES = _LanesType("Lanes")
_DOUBLES, _INTEGERS = ir.VectorType(ir.DoubleType(), WIDTH), ir.VectorType(ir.IntType(64), WIDTH)
_TAYLOR = tuple(1 / math.factorial(order) for order in range(12))
_FLAGS = ("contract", "nnan", "nsz")  # a · b + c may be one instruction, and 0 · a need not be computed
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _DOUBLES))


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    """A plain number stands for the same number in every lane."""
    if kind == _LANES:
        return value
    first = builder.insert_element(_DOUBLES(None), context.cast(builder, value, kind, types.float64), ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _define(function: Callable[..., Any], arguments: int, emit: Callable[..., Any], returns: Any = _LANES) -> None:
    """Let compiled code call `function` on lanes and numbers. `emit` writes its LLVM instructions."""

    def typed(*kinds: Any) -> Any:
        return returns if _LANES in kinds or function in (spread, _numbered) else None

    def lowered(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *(_as_lanes(context, builder, *one) for one in zip(values, signature.args, strict=True)))

    typers = (lambda a: typed(a), lambda a, b: typed(a, b), lambda a, b, c: typed(a, b, c))
    type_callable(function)(lambda _context: typers[arguments - 1])
    for place in range(arguments):
        lower_builtin(function, *[types.Number] * place, _LanesType, *[types.Any] * (arguments - place - 1))(lowered)
    if function in (spread, _numbered):
        lower_builtin(function, types.Number)(lowered)


def spread(number: float) -> Lanes:
    """The number in every lane."""


def where(condition: Lanes, chosen: Lanes, otherwise: Lanes) -> Lanes:
    """As `np.where`."""


def any_lane(condition: Lanes) -> Any:
    """Whether any lane is not zero."""


def _numbered(first: float) -> Lanes:
    """The number in the first lane, and one more in each of the next."""


def _power_of_two(exponent: Lanes) -> Lanes:
    """2 to a whole power."""


def _binary_exponent(x: Lanes) -> Lanes:
    """The whole part of log₂ x."""


def _is_set(builder: Any, x: Any) -> Any:
    return builder.fcmp_unordered("!=", x, _DOUBLES(0.0))


def _instruction(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=_FLAGS)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, a, b), _DOUBLES(1.0), _DOUBLES(0.0))


def _library(name: str) -> Callable[..., Any]:
    signature, full = ir.FunctionType(_DOUBLES, [_DOUBLES]), f"llvm.{name}.v{WIDTH}f64"
    return lambda builder, x: builder.call(cgutils.get_or_insert_function(builder.module, signature, full), [x])


def _emit_any(builder: Any, x: Any) -> Any:
    return builder.icmp_unsigned("!=", builder.bitcast(_is_set(builder, x), ir.IntType(WIDTH)), ir.IntType(WIDTH)(0))


# A double holds its exponent, plus 1023, above 52 bits of fraction. Adding 2⁵² moves a whole number into those bits.
def _emit_power_of_two(builder: Any, exponent: Any) -> Any:
    bits = builder.bitcast(builder.fadd(exponent, _DOUBLES(2.0**52 + 1023)), _INTEGERS)
    return builder.bitcast(builder.shl(bits, _INTEGERS(52)), _DOUBLES)


def _emit_binary_exponent(builder: Any, x: Any) -> Any:
    bits = builder.or_(builder.lshr(builder.bitcast(x, _INTEGERS), _INTEGERS(52)), _INTEGERS((1023 + 52) << 52))
    return builder.fsub(builder.bitcast(bits, _DOUBLES), _DOUBLES(2.0**52 + 1023))


for _name, _code in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), 2, _instruction(_code))
    _define(getattr(operator, f"i{_name}"), 2, _instruction(_code))
for _name, _code in {"lt": "<", "gt": ">", "eq": "=="}.items():
    _define(getattr(operator, _name), 2, _comparison(_code))
_define(operator.neg, 1, lambda builder, x: builder.fneg(x))
_define(math.sqrt, 1, _library("sqrt"))
_define(math.floor, 1, _library("floor"))
_define(math.fabs, 1, _library("fabs"))
_define(spread, 1, lambda _builder, x: x)
_define(_numbered, 1, lambda builder, x: builder.fadd(x, _DOUBLES([float(lane) for lane in range(WIDTH)])))
_define(where, 3, lambda builder, condition, a, b: builder.select(_is_set(builder, condition), a, b))
_define(any_lane, 1, _emit_any, types.boolean)
_define(_power_of_two, 1, _emit_power_of_two)
_define(_binary_exponent, 1, _emit_binary_exponent)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> tuple[Any, Any]:
    """A pointer to the numbers from an array's index on, and their type."""
    kind, indices = signature.args[0], zip(cgutils.unpack_tuple(builder, values[1]), signature.args[1], strict=True)
    place = [context.cast(builder, *index, types.intp) for index in indices]
    pointer = cgutils.get_item_pointer(
        context, builder, kind, context.make_array(kind)(context, builder, values[0]), place
    )
    stored = ir.VectorType(context.get_data_type(kind.dtype), WIDTH)
    return builder.bitcast(pointer, stored.as_pointer()), stored


@_intrinsic
def load(_context: Any, array: Any, index: Any) -> Any:
    """Sixteen doubles, integers or booleans of an array, as lanes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer, stored = _address(context, builder, signature, values)
        loaded = builder.load(pointer, align=1)
        return loaded if stored == _DOUBLES else builder.sitofp(loaded, _DOUBLES)

    return (_LANES(array, index), emit) if array.layout == "C" and array.ndim == len(index) else None


@_intrinsic
def store(_context: Any, array: Any, index: Any, lanes: Any) -> Any:
    """The inverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer, stored = _address(context, builder, signature, values)
        builder.store(values[2] if stored == _DOUBLES else builder.fptosi(values[2], stored), pointer, align=1)
        return context.get_dummy_value()

    return (types.none(array, index, _LANES), emit) if array.layout == "C" and array.ndim == len(index) else None


@_intrinsic
def gather(_context: Any, array: Any, places: Any) -> Any:
    """The doubles of a one-dimensional array at each lane's own place."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data, found = context.make_array(array)(context, builder, values[0]).data, _DOUBLES(None)
        indices = builder.fptosi(values[1], _INTEGERS)
        for lane in map(ir.IntType(32), range(WIDTH)):
            number = builder.load(builder.gep(data, [builder.extract_element(indices, lane)]))
            found = builder.insert_element(found, number, lane)
        return found

    return (_LANES(array, _LANES), emit) if array.layout == "C" and array.dtype == types.float64 else None


@inlined
def larger(a: Lanes, b: Lanes) -> Lanes:
    return where(a > b, a, b)


@inlined
def uniform(rng: Any) -> Lanes:
    """Uniform numbers, as the fractions of u + lane · v for two fresh ones.

    Any two lanes are exactly independent, so means over the chains have the variance that they would if all were.
    """
    x = rng.random() + _numbered(0.0) * rng.random()
    return x - math.floor(x)


@inlined
def exp(x: Lanes) -> Lanes:
    """eˣ = 2ᵏ · eʳ, with eʳ from its Taylor series. The relative error is under 1e-13, for x within ±700."""
    x = where(x > 700.0, 700.0, larger(x, -700.0))
    k = math.floor(x * (1 / math.log(2)) + 0.5)
    r, even, odd = x - k * math.log(2), spread(0.0), spread(0.0)
    for order in range(10, -1, -2):
        even, odd = even * (r * r) + _TAYLOR[order], odd * (r * r) + _TAYLOR[order + 1]
    return (even + r * odd) * _power_of_two(k)


@inlined
def log(x: Lanes) -> Lanes:
    """ln x = k · ln 2 + 2 · artanh(u), for x above zero, with artanh from its series. The error is under 1e-13."""
    k = _binary_exponent(x * math.sqrt(2))
    scaled = x * _power_of_two(-k)
    u, series = (scaled - 1.0) / (scaled + 1.0), spread(0.0)
    for order in range(17, 0, -2):
        series = series * (u * u) + 2 / order
    return k * math.log(2) + u * series
