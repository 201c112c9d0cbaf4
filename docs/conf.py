"""Sphinx's settings. The pages are plain Markdown, so that they also read well in the repository."""

import re
import sys
from pathlib import Path

import compose_envs

DOCS = Path(__file__).parent
sys.path.insert(0, str(DOCS / "_extensions"))

project = "compose-envs"
release = compose_envs.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "sphinx_copybutton", "public_names"]

myst_heading_anchors = 3
smartquotes = False  # docstrings quote strings that are typed as they stand
default_role = "code"  # docstrings quote names as Markdown does
autosummary_generate = False
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
autodoc_inherit_docstrings = False
add_module_names = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = project
html_static_path = ["_static"]
html_css_files = ["site.css"]
html_copy_source = False
html_show_copyright = False

SUBPAGES = {  # for the sidebar. In the pages themselves, these lists would show as code in the repository
    "api": ["api/compose_envs*", "api/baselines*"],
    "gallery": ["envs/*"],
    "results": [
        "results/suites",
        "results/networks",
        "results/cq-l",
        "results/hmac",
        "results/lovr",
        "results/tasks",
        "results/options",
    ],
}


def complete_page(app, name, source):
    if name in SUBPAGES:
        source[0] += "\n".join(["", "```{toctree}", ":hidden:", ":glob:", *SUBPAGES[name], "```"])
    if name == "index":  # the README's links start from the repository's root, and the site's from this folder
        readme = (DOCS.parent / "README.md").read_text(encoding="utf-8")
        source[0] = re.sub(r"\]\((?!#|https?:)", "](../", readme).replace("](../docs/", "](") + "\n" + source[0]
    if name == "changelog":
        source[0] = (DOCS.parent / "CHANGELOG.md").read_text(encoding="utf-8")
    source[0] = source[0].replace("](../CHANGELOG.md)", "](changelog.md)")


def setup(app):
    app.connect("source-read", complete_page)
