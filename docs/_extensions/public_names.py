"""The directive `public-names`, which documents all of a module's `__all__`.

Sphinx's `automodule` would miss the names that our packages load on first use.
"""

import inspect
from importlib import import_module

from sphinx.util.docutils import SphinxDirective

BASE_CLASSES = ("TabularAgent", "SMDPDQN")  # their entries also show what every agent inherits from private classes
CONSTANTS = {"NONE": "Stands for no action, or no row."}  # which cannot carry a docstring


def entry(module, name):
    value = getattr(module, name)
    if inspect.isclass(value):
        options = [":members:", ":show-inheritance:", ":inherited-members:" * (name in BASE_CLASSES)]
        return "\n   ".join([f".. autoclass:: {module.__name__}.{name}", *options])
    if callable(value):
        return f".. autofunction:: {module.__name__}.{name}"
    return f".. data:: {name}\n   :value: {value!r}\n\n   {CONSTANTS[name]}"


class PublicNames(SphinxDirective):
    required_arguments = 1

    def run(self):
        module = import_module(self.arguments[0])
        names = sorted(module.__all__, key=str.lower)
        described = [name for name in names if name not in CONSTANTS]
        summary = "\n   ".join([".. autosummary::", ":nosignatures:", "", *described])
        parts = [f".. module:: {module.__name__}", summary, *(entry(module, name) for name in names)]
        return self.parse_text_to_nodes("\n\n".join(parts))


def is_left_out(app, kind, name, member, skip, options):
    """SB3 and Gymnasium document their own methods, and a named tuple's fields are in its signature."""
    home = getattr(getattr(member, "fget", member), "__module__", None) or "baselines"
    is_field = (inspect.getdoc(member) or "").startswith("Alias for field")
    return True if is_field or name == "rule" or not home.startswith(("baselines", "compose_envs")) else None


def setup(app):
    app.add_directive("public-names", PublicNames)
    app.connect("autodoc-skip-member", is_left_out)
