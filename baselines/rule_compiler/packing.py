"""A part as compiled code sees it: one pointer, to 64-bit words that hold its numbers and locate its arrays.

The words do not change during a call, and the arrays belong to Python. So compiled code counts no references, and a
method takes one argument for `self` however many fields there are.
"""

import functools
import inspect
import struct
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba import extending
from numba.core import cgutils, errors, types
from numba.core.cpu import CPUContext
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, Signature
from numba.np.arrayobj import populate_array

from baselines.rule_compiler import compiling, dependencies
from baselines.rule_language.fields import Table, Variable
from baselines.rule_language.part import Part, cannot_assign, fields_of
from compose_envs._jit import source_digest

_WORD = ir.IntType(64)
_OWN_DIGEST = dependencies.digest(map(source_digest, (__file__, compiling.__file__)))
_RETURN_ACTIONS = ("act", "greedy")
_methods: dict[str, dict[str, compiling.Inlined]] = {}  # by the type's name, since the cache pickles the type


class Slot(NamedTuple):
    """Where a field's words start, and what they stand for."""

    offset: int
    type: Any
    kind: str  # "variable", "table" or "fixed"


class PartType(types.Type):
    def __init__(self, name: str, slots: dict[str, Slot]) -> None:
        self.slots = slots
        super().__init__(name)


def _words_of(value: object) -> tuple[types.Type, list[int]]:
    """Return a value's numba type, and its words."""
    if isinstance(value, np.ndarray):
        return numba.typeof(value), [value.ctypes.data, *value.shape, *value.strides]
    if isinstance(value, Packed):
        return value.type, [value.address]
    if isinstance(value, tuple):
        members = [_words_of(member) for member in value]
        tuple_type = types.BaseTuple.from_types([member_type for member_type, _ in members], type(value))
        return tuple_type, [word for _, words in members for word in words]
    if isinstance(value, float | np.floating):
        return types.float64, list(struct.unpack("q", struct.pack("d", value)))
    if isinstance(value, bool | np.bool_):
        return types.boolean, [int(value)]
    if isinstance(value, int | np.integer):
        return types.int64, [int(value)]
    if isinstance(value, str):  # each word is compiled for
        return types.literal(value), []
    if value is None:
        return types.none, []
    raise compiling.RuleError(f"A rule can be given numbers, arrays and tuples of those, not {value!r:.60}.")


def _methods_of(cls: type) -> dict[str, Any]:
    members = {name: member for base in reversed(cls.__mro__) for name, member in vars(base).items()}
    functions = {name: member for name, member in members.items() if inspect.isfunction(member)}
    return {name: function for name, function in functions.items() if name[:2] != "__" and name != "new_task"}


class Packed:
    """A part, ready to be passed to a function from `compiling.entry`. It keeps its arrays alive. Never copy it."""

    def __init__(self, part: Part, mode: compiling.Mode) -> None:
        self._values = {name: Packed(one, mode) if isinstance(one, Part) else one for name, one in vars(part).items()}
        fields = fields_of(type(part))
        slots = {}
        words: list[int] = []
        for name, value in self._values.items():
            field = fields.get(name)
            kind = "variable" if isinstance(field, Variable) else "table" if isinstance(field, Table) else "fixed"
            value_type, value_words = _words_of(value)
            slots[name] = Slot(len(words), value_type, kind)
            words += value_words
        self._words = np.array(words, np.int64)
        self.address = self._words.ctypes.data
        self.type = self._numba_type_ = _type_of(type(part), slots, mode)

    def set_number(self, name: str, value: object) -> None:
        """Give a field another number of the same type."""
        (word,) = _words_of(value)[1]
        self._words[self.type.slots[name].offset] = word


def _type_of(cls: type, slots: dict[str, Slot], mode: compiling.Mode) -> PartType:
    methods = {name: compiling.inlined(function, mode) for name, function in _methods_of(cls).items()}
    code = {name: method.digest for name, method in methods.items()}
    name = f"{cls.__name__}_{dependencies.digest([_OWN_DIGEST, mode, code, slots])}"
    _methods[name] = methods
    for method in methods:
        _declare_method(method)
    return PartType(name, slots)


@extending.register_model(PartType)
class _PartModel(extending.models.PrimitiveModel):
    def __init__(self, manager: object, part_type: PartType) -> None:
        super().__init__(manager, part_type, _WORD.as_pointer())


@extending.unbox(PartType)
def _unbox(part_type: PartType, packed: ir.Value, unboxer: Any) -> extending.NativeValue:
    address = unboxer.pyapi.object_getattr_string(packed, "address")
    pointer = unboxer.pyapi.long_as_voidptr(address)
    unboxer.pyapi.decref(address)
    return extending.NativeValue(unboxer.builder.bitcast(pointer, _WORD.as_pointer()))


@extending.infer_getattr
class _PartAttributes(AttributeTemplate):
    key = PartType

    def generic_resolve(self, part_type: PartType, name: str) -> Any:  # type: ignore[override]
        if slot := part_type.slots.get(name):
            return slot.type.dtype if slot.kind == "variable" else slot.type
        if name not in _methods[part_type.name]:
            raise errors.TypingError(
                f"{part_type.name.rpartition('_')[0]} declares no field or method {name!r}. A field is a number, a "
                "Parameter, a Choice of words, a Table or a Variable. In place of a list, use a Table and a counter."
            )
        return types.BoundFunction(_method_template(part_type, name), part_type)


def _method_template(part_type: PartType, name: str) -> type:
    class Method(AbstractTemplate):
        key = (PartType, name)

        def generic(self, args: tuple[types.Type, ...], keywords: dict[str, types.Type]) -> Any:
            method = _methods[part_type.name][name]
            signature: Any = types.Dispatcher(method).get_call_type(self.context, (part_type, *args), keywords)
            if name in _RETURN_ACTIONS and not isinstance(signature.return_type, types.Integer):
                cause = f"{name} must return an integer on every path, not {signature.return_type}."
                cause += " A Table or a Variable holds floats, unless it has dtype=int."
                compiling.note_failure(method.original, cause)
                raise errors.TypingError(cause)
            return signature.as_method()

    return Method


@functools.cache
def _declare_method(name: str) -> None:
    @extending.lower_builtin((PartType, name), PartType, types.VarArg(types.Any))
    def call(context: CPUContext, builder: ir.IRBuilder, signature: Signature, args: list[ir.Value]) -> Any:
        method = _methods[signature.args[0].name][name]
        return context.get_function(types.Dispatcher(method), signature)(builder, args)


class _Reader:
    """It emits the code that turns words back into values. It is the reverse of `_words_of`."""

    def __init__(self, context: CPUContext, builder: ir.IRBuilder, words: ir.Value, offset: int) -> None:
        self.context, self.builder = context, builder
        self.words, self.offset = words, offset

    def _word(self) -> Any:
        word = self.builder.load(self.builder.gep(self.words, [_WORD(self.offset)]))
        word.set_metadata("invariant.load", self.builder.module.add_metadata([]))
        self.offset += 1
        return word

    def value(self, value_type: types.Type) -> Any:
        if isinstance(value_type, types.Array):
            return self._array(value_type)
        if isinstance(value_type, types.BaseTuple):
            members = [self.value(member) for member in value_type.types]  # type: ignore[attr-defined]
            return self.context.make_tuple(self.builder, value_type, members)
        if isinstance(value_type, PartType):
            return self.builder.inttoptr(self._word(), _WORD.as_pointer())
        if isinstance(value_type, types.StringLiteral | types.NoneType):
            return self.context.get_dummy_value()
        if value_type == types.float64:
            return self.builder.bitcast(self._word(), ir.DoubleType())
        return self.context.cast(self.builder, self._word(), types.int64, value_type)

    def data_pointer(self, array_type: types.Array) -> Any:
        return self.builder.inttoptr(self._word(), self.context.get_data_type(array_type.dtype).as_pointer())

    def _array(self, array_type: types.Array) -> Any:
        data = self.data_pointer(array_type)
        shape = [self._word() for _ in range(array_type.ndim)]
        strides = [self._word() for _ in range(array_type.ndim)]
        item_size = self.context.get_abi_sizeof(data.type.pointee)
        array = self.context.make_array(array_type)(self.context, self.builder)
        populate_array(array, data, shape, strides, item_size, meminfo=None)
        return array._getvalue()  # noqa: SLF001 (numba's documented way to finish a structure)


@extending.lower_getattr_generic(PartType)
def _get(context: CPUContext, builder: ir.IRBuilder, part_type: PartType, words: ir.Value, name: str) -> Any:
    slot = part_type.slots[name]
    reader = _Reader(context, builder, words, slot.offset)
    if slot.kind == "variable":
        return context.unpack_value(builder, slot.type.dtype, reader.data_pointer(slot.type))
    return reader.value(slot.type)


@extending.lower_setattr_generic(PartType)
def _set(context: CPUContext, builder: ir.IRBuilder, signature: Signature, args: list[ir.Value], name: str) -> None:
    slot = signature.args[0].slots[name]
    words, value = args
    if slot.kind == "fixed":
        raise errors.UnsupportedError(cannot_assign(name, is_table=False))
    own = _Reader(context, builder, words, slot.offset).data_pointer(slot.type)
    if slot.kind == "variable":
        context.pack_value(builder, slot.type.dtype, value, own)
        return
    given = context.make_array(slot.type)(context, builder, value).data
    with cgutils.if_unlikely(builder, builder.icmp_unsigned("!=", given, own)):  # `self.table *= 2` gives its own
        context.call_conv.return_user_exc(builder, AttributeError, (cannot_assign(name, is_table=True),))
