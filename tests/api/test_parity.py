"""Whatever a signed-in person's page does or downloads, the API does by the same function."""

import ast
import inspect
import pkgutil
from pathlib import Path

ROOT = Path(__file__).parents[2]
APPS = (
    "billing",
    "core",
    "decisions",
    "messaging",
    "pilots",
    "procurement",
    "scorecards",
    "tengate",
    "training",
)

#: By how their names start.
PAGES_ONLY = {
    "core.services.second_factor.": "A stolen token must not change how its owner signs in.",
    "core.services.sso.": "It needs the browser's visit to the provider.",
    "core.services.tokens.": "A token that could make tokens would outlive its revocation.",
    "decisions.services.proposals.save_draft": "It autosaves a form. A script keeps its own.",
    "scorecards.services.reconciliation.save_draft": "It autosaves a form. A script keeps its own.",
    "procurement.services.drafts.": "It autosaves a form. A script keeps its own.",
}


def functions(edge):
    """Each function of an app's `views` or `api`, with the full names of the imports it uses."""
    for path in (path for app in APPS for path in (ROOT / app / edge).rglob("*.py")):
        nodes = list(ast.walk(ast.parse(path.read_text())))
        imported = {
            alias.asname or alias.name: f"{node.module}.{alias.name}"
            for node in nodes
            if isinstance(node, ast.ImportFrom) and node.module.startswith(APPS)
            for alias in node.names
        }
        for function in (node for node in nodes if isinstance(node, ast.FunctionDef)):
            names = set()
            for node in ast.walk(function):
                if isinstance(node, ast.Name) and node.id in imported:
                    names.add(imported[node.id])
                elif isinstance(node, ast.Attribute) and getattr(node.value, "id", 0) in imported:
                    names.add(f"{imported[node.value.id]}.{node.attr}")
            yield function, names


def function_named(name):
    try:
        found = pkgutil.resolve_name(name)
    except AttributeError:
        return None
    return found if inspect.isfunction(found) else None


def is_service(name):
    function = function_named(name)
    return ".services." in name and function and "actor" in inspect.signature(function).parameters


def makes_a_file(name):
    """In a view that answers with a file, that is any function but those that find or check."""
    return function_named(name) and not {"access", "views", "forms"} & set(name.split("."))


def used_by_pages():
    used = set()
    for function, names in functions("views"):
        used |= set(filter(is_service, names))
        if getattr(function.returns, "id", "") in ("HttpResponseBase", "FileResponse"):
            used |= set(filter(makes_a_file, names))
    return used


def test_the_api_reaches_every_service_and_download_that_a_page_does():
    by_pages, by_api = used_by_pages(), {name for _, names in functions("api") for name in names}
    lacking = by_pages - by_api

    assert {"procurement.services.gates.judge", "procurement.exports.spec_files.pdf"} <= by_pages
    assert sorted(name for name in lacking if not name.startswith(tuple(PAGES_ONLY))) == []
    assert [start for start in PAGES_ONLY if not any(n.startswith(start) for n in lacking)] == []
