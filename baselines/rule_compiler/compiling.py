"""Compiling a plain function with all that it calls, and saying where a user's code cannot be compiled."""

import linecache
import re
from collections.abc import Callable
from types import CellType, FunctionType, ModuleType
from typing import Any, Literal

import llvmlite.binding as llvm
from numba import typeof
from numba.core import errors, ir, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.cpu import CPUContext
from numba.core.registry import CPUDispatcher

from baselines.rule_compiler import dependencies
from baselines.rule_language.experience import Experience
from compose_envs import _interrupts
from compose_envs._compile_cache import compile_with_cache
from compose_envs._jit import LEAN

Mode = Literal["checked", "unchecked", "lean"]
_OPTIONS: dict[Mode, dict[str, Any]] = {
    "checked": {"_nrt": True, "error_model": "numpy", "boundscheck": True},
    "unchecked": {"_nrt": True, "error_model": "numpy"},
    "lean": LEAN,  # our loops, which allocate nothing
}
_INLINE = {"nopython": True, "forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_ENVIRONMENT = "NumbaEnv"  # in the name of the global through which compiled code reaches Python
_compiled: dict[tuple[str, Mode], "Inlined"] = {}
_entries: dict[str, Any] = {}
_failures: list["RuleError"] = []  # in users' functions, innermost first


class RuleError(ValueError):
    """A rule cannot be compiled, or breaks the contract."""


def note_failure(function: Callable, cause: str, line: int | None = None) -> None:
    """Keep a failure for `entry` to raise. numba may try again with other types, or wrap it beyond recognition."""
    if dependencies.is_ours(function):
        return
    code = function.__code__
    line = line or code.co_firstlineno
    text = linecache.getline(code.co_filename, line).strip()
    if "super()" in text:
        cause = "Compiled code has no super(). Name the class, as in Base.learn(self, experience)."
    if cause.startswith("Untyped global name 'reversed'"):
        cause = "Compiled code has no reversed(). Count down with range(n - 1, -1, -1)."
    if re.match(r"Unknown attribute \S+ of type Experience\(", cause):
        cause = f"{cause.partition(' of type ')[0]}. An experience has: {', '.join(Experience._fields)}."
    _failures.append(
        RuleError(
            f"{code.co_filename}, line {line}, cannot be compiled:\n    {text}\n{cause}\n"
            "To run the rule as plain Python, pass debug=True to the agent, or -p debug=True to compose-zoo."
        )
    )


def _cause_and_line(error: Exception, filename: str) -> tuple[str, int | None]:
    """Return numba's message, without its colours and its account of the compiler's passes."""
    message = re.sub(r"\x1b\[[\d;]*m|Failed in nopython mode pipeline.*\n", "", str(error))
    cause = re.split(r'\n\s*(?:File "|During: |There are \d+ candidate)', message)[0].strip()
    place = getattr(error, "loc", None)
    if place is not None and place.filename == filename:
        return cause, place.line
    named = re.search(rf"{re.escape(filename)} \((\d+)", message)  # an unsupported statement has no `loc`
    return cause, int(named[1]) if named else None


class _LinkOnlyLibrary(JITCodeLibrary):
    _final_module: llvm.ModuleRef

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        """Keep the code for callers to link in. The engine gets only the globals that numba is about to set."""
        self._finalized = True
        code = self._get_module_for_linking()
        environments = [str(variable) for variable in code.global_variables if _ENVIRONMENT in variable.name]
        self._final_module = llvm.parse_assembly("\n".join(environments))
        self._final_module.triple, self._final_module.data_layout = code.triple, code.data_layout
        super()._finalize_final_module()


class _InlineOnly(Compiler):
    """This is the pipeline for functions that are only ever inlined.

    numba optimises each function with all its callees, and generates its machine code, before it goes on to the caller.
    A rule of many short methods would pay for that at every level. Here only the outermost function does.
    """

    def __init__(self, typing_context: object, target_context: CPUContext, library: object, *others: object) -> None:
        library = _LinkOnlyLibrary(target_context.codegen(), "inlined")
        super().__init__(typing_context, target_context, library, *others)


class Inlined(CPUDispatcher):
    """A function that compiled code calls, and that takes note of where it cannot be compiled."""

    def __init__(self, original: Callable, mode: Mode, digest: str) -> None:
        copy = _blank_copy(original, f"{original.__name__}_{mode}_{digest}")
        super().__init__(copy, targetoptions=_INLINE | _OPTIONS[mode], pipeline_class=_InlineOnly)
        self.original = original
        self.mode = mode
        self.digest = digest

    def compile(self, sig: Any) -> Callable:
        try:
            entry_point = super().compile(sig)
            self._refuse_what_numba_gets_wrong(self.overloads[tuple(sig)])
        except Exception as error:
            note_failure(self.original, *_cause_and_line(error, self.original.__code__.co_filename))
            raise
        return entry_point

    def _refuse_what_numba_gets_wrong(self, result: Any) -> None:
        typed_code = result.type_annotation
        assignments = (found for block in typed_code.blocks.values() for found in block.find_insts(ir.Assign))
        for assignment in assignments:
            kind = typed_code.typemap.get(assignment.target.name)
            if isinstance(kind, types.RecursiveCall):
                raise errors.UnsupportedError("A function of a rule cannot call itself. Use a loop.", assignment.loc)
            if isinstance(kind, types.NumpyFlatType) and self.mode == "checked":
                raise errors.UnsupportedError("An index into .flat cannot be checked. Use .ravel().", assignment.loc)


def _blank_copy(function: Callable, name: str) -> Any:
    """Return the same code, whose global and enclosed names `_link` has yet to fill in."""
    cells = tuple(CellType() for _ in function.__closure__ or ())
    module = {"__name__": __name__}  # loading from the cache imports it, and a user's module may have gone by then
    copy = FunctionType(function.__code__, module, function.__name__, function.__defaults__, cells)
    copy.__qualname__ = name
    return copy


def _link(copy: Any, function: Callable, mode: Mode) -> None:
    names = dependencies.names_in(function.__code__)
    for name, thing in dependencies.globals_of(function).items():
        copy.__globals__[name] = _for_numba(thing, names, mode)
    for cell, thing in zip(copy.__closure__ or (), dependencies.enclosed_by(function), strict=True):
        cell.cell_contents = _for_numba(thing, names, mode)


def _for_numba(thing: Any, names: list[str], mode: Mode, outer: tuple[object, ...] = ()) -> object:
    if function := dependencies.function_to_compile(thing):
        return inlined(function, mode)
    if not dependencies.is_namespace(thing) or thing in outer:
        return thing
    stand_in = ModuleType(thing.__name__)
    for name, member in dependencies.members_of(thing, names).items():
        setattr(stand_in, name, _for_numba(member, names, mode, (*outer, thing)))
    return stand_in


def inlined(function: Callable, mode: Mode) -> Inlined:
    """Return a function for compiled code to call. The functions that it calls are compiled in the same mode."""
    digest = dependencies.function_digest(function)
    if (digest, mode) not in _compiled:
        with _interrupts.postponed():  # or a half-linked function would be kept
            _compiled[digest, mode] = Inlined(function, mode, digest)  # before linking, which may come back to it
            _link(_compiled[digest, mode].py_func, function, mode)
    return _compiled[digest, mode]


def entry(function: Callable, mode: Mode, arguments: tuple[object, ...]) -> Callable:
    """Return a function for Python to call with arguments of just the types of these, cached on disk.

    numba's cache sees no change in a callee or a constant, but names its files after the function. So the name has a
    digest of everything.
    """
    argument_types = tuple(map(typeof, arguments))
    digest = dependencies.digest([dependencies.function_digest(function), mode, *argument_types])
    if digest not in _entries:
        copy = _blank_copy(function, f"{function.__name__}_{digest}")
        _link(copy, function, mode)
        dispatcher = compile_with_cache(copy, no_cfunc_wrapper=True, **_OPTIONS[mode])
        _failures.clear()
        try:
            dispatcher.compile(argument_types)
        except Exception:
            _compiled.clear()  # numba would remember the failure, and the same code may come again from another line
            if _failures:
                raise _failures[0] from None
            raise
        _entries[digest] = dispatcher
    return _entries[digest].get_overload(argument_types)
