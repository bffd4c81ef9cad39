"""A float32 vector type for numba, as wide as the processor's registers.

numba's own vectoriser does not keep a tile of accumulators in registers; with this type the
kernels do. These functions index any contiguous float32 array as if it were flat, and check no
bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from posterior.arrays import Floats
from posterior.jit import inlined

_features = config.CPU_FEATURES or binding.get_host_cpu_features().flatten()
LANES: int = 16 if "+avx512f" in _features else 8
TILE = LANES // 2  # vectors in a tile: two tiles take half of the registers
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"float32x{LANES}")


vector = VectorType()
tile = types.UniTuple(vector, TILE)


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [index])


def _load(builder: Any, address: Any) -> Any:
    return builder.load(builder.bitcast(address, _VECTOR.as_pointer()), align=4)


def _shuffle(builder: Any, left: Any, right: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.VectorType(ir.IntType(32), LANES)(lanes))


def _in_every_lane(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.Constant(_VECTOR, None), value, ir.IntType(32)(0))
    return _shuffle(builder, first, first, [0] * LANES)


def _call(builder: Any, name: str, returns: Any, args: Any, **options: Any) -> Any:
    kind = ir.FunctionType(returns, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, args, **options)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _load(builder, _address(context, builder, array, *args))

    return vector(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, array, *args[:2])
        builder.store(args[2], builder.bitcast(address, _VECTOR.as_pointer()), align=4)
        return context.get_dummy_value()

    return types.none(array, types.intp, vector), emit


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start bringing `array[index]` into the cache, without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, array, *args)
        to_read, keep_close, as_data = map(ir.IntType(32), (0, 3, 1))
        arguments = [address, to_read, keep_close, as_data]
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in arguments])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, arguments)
        return context.get_dummy_value()

    return types.none(array, types.intp), emit


@intrinsic
def broadcast(_: Any, array: Any, index: Any) -> Any:
    """`array[index]` in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _in_every_lane(builder, builder.load(_address(context, builder, array, *args)))

    return vector(array, types.intp), emit


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """A number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _in_every_lane(builder, args[0])

    return vector(types.float32), emit


@intrinsic
def total(_: Any, value: Any) -> Any:
    """The sum of the lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        terms = [ir.FloatType()(-0.0), args[0]]
        return _call(builder, "vector.reduce.fadd", ir.FloatType(), terms, fastmath=("reassoc",))

    return types.float32(vector), emit


@intrinsic
def inverse_sqrt(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        root = _call(builder, "sqrt", _VECTOR, args)
        return builder.fdiv(ir.Constant(_VECTOR, [1.0] * LANES), root)

    return vector(vector), emit


@intrinsic
def empty_tile(_: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.get_constant_null(tile)

    return tile(), emit


@intrinsic
def plus_outer(_: Any, sums: Any, array: Any, index: Any, value: Any) -> Any:
    """The tile whose k-th vector is `sums[k] + array[index + k] * value`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first, rows = _address(context, builder, array, *args[1:3]), []
        for k, row in enumerate(cgutils.unpack_tuple(builder, args[0])):
            factor = _in_every_lane(builder, builder.load(cgutils.gep(builder, first, k)))
            rows.append(_call(builder, "fmuladd", _VECTOR, [factor, args[3], row]))
        return context.make_tuple(builder, tile, rows)

    return tile(tile, array, types.intp, vector), emit


@intrinsic
def transposed(_: Any, array: Any, index: Any, stride: Any) -> Any:
    """The columns of a square whose rows are the LANES vectors at `index`, `stride` apart."""
    square, half = types.UniTuple(vector, LANES), LANES // 2
    zipped = [lane + side for lane in range(LANES) for side in (0, LANES)]

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first, step = _address(context, builder, array, *args[:2]), args[2]
        offsets = (builder.mul(step, step.type(k)) for k in range(LANES))
        rows = [_load(builder, builder.gep(first, [offset])) for offset in offsets]
        for _ in range(half.bit_length()):  # log₂ LANES perfect shuffles make a transposition
            rows = [
                _shuffle(builder, upper, lower, lanes)
                for upper, lower in zip(rows[:half], rows[half:], strict=True)
                for lanes in (zipped[:LANES], zipped[LANES:])
            ]
        return context.make_tuple(builder, square, rows)

    return square(array, types.intp, types.intp), emit


def _define(python_operator: Callable[[Any, Any], Any], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            # "contract" lets LLVM fuse a * b + c into one instruction.
            return getattr(builder, instruction)(*args, flags=("contract",))

        return vector(vector, vector), emit

    @overload(python_operator, strict=False)
    def _(left: Any, right: Any) -> Any:
        if left == vector and right == vector:
            return lambda left, right: apply(left, right)
        return None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


@inlined
def dot(left: Floats, left_at: int, right: Floats, right_at: int, width: int) -> Any:
    """The inner product of two runs of `width` numbers, a multiple of LANES."""
    products = splat(0)
    for k in range(0, width, LANES):
        products = products + load(left, left_at + k) * load(right, right_at + k)
    return total(products)


@inlined
def add_multiple(out: Floats, at: int, scale: Any, run: Floats, run_at: int, width: int) -> None:
    """Add `scale` times one run of `width` numbers to another."""
    for k in range(0, width, LANES):
        store(out, at + k, load(out, at + k) + splat(scale) * load(run, run_at + k))
