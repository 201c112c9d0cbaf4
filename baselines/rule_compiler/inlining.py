"""A numba pipeline for functions that are only ever inlined.

numba optimises each function with all its callees, and generates its machine code, before it goes on to the caller. A
rule of many short methods would pay for that at every level. Here only the outermost function does.
"""

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.cpu import CPUContext

_ENVIRONMENT = "NumbaEnv"  # in the name of the global through which compiled code reaches Python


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


class InlineOnly(Compiler):
    def __init__(self, typing_context: object, target_context: CPUContext, library: object, *others: object) -> None:
        library = _LinkOnlyLibrary(target_context.codegen(), "inlined")
        super().__init__(typing_context, target_context, library, *others)
