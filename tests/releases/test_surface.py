"""Nothing that a release offered to programs may go. If this fails, put it back or add an alias."""

import copy
import sys
import types
import warnings

import pytest

from decisions.services import proposals
from inspection.reports import report
from messaging.rules import events
from pilots.models import Delivery
from procurement.rules import cost, terms
from tengate import urls
from tengate.celery import app
from tengate.commands import verify
from tests.releases import json_outputs, python_names, surface

each_release = pytest.mark.parametrize("release", surface.RELEASES, ids=lambda path: path.name)
FIRST = surface.RELEASES[0]
PYTHON = ("module", "class", "call")


@pytest.fixture(scope="module")
def schema():
    return surface.openapi()


def breaks(present, *kinds, release=FIRST):
    released = surface.read(release, *kinds)
    assert released
    return list(surface.breaks(released, present))


def assert_none(faults):
    listed = "\n".join(faults)
    assert not listed, listed


@each_release
def test_routes_commands_settings_and_tasks_are_kept(release):
    present = surface.routes() | surface.commands() | surface.settings() | surface.tasks()

    assert_none(breaks(present, "route", "command", "setting", "task", release=release))


@each_release
def test_webhooks_are_kept(release):
    assert_none(surface.breaks(surface.read(release, "event"), surface.events()))


@each_release
def test_the_api_is_kept(release, schema):
    assert_none(breaks(surface.api(schema), "operation", "component", release=release))


@each_release
def test_python_names_are_kept(release):
    assert_none(python_names.breaks(surface.read(release, *PYTHON)))


def test_json_keys_are_kept(tmp_path):
    outputs = json_outputs.offline(tmp_path) | json_outputs.on_a_workspace(tmp_path)

    for release in surface.RELEASES:
        assert_none(breaks(surface.printed_keys(outputs), "json", release=release))
    outputs["cost"] = outputs["cost"].replace('"rank"', '"place"')
    assert breaks(surface.printed_keys(outputs), "json") == ["json cost lost quotes.rank"]


def test_a_lost_route_or_method_is_noticed(monkeypatch):
    [health] = [each for each in urls.urlpatterns if getattr(each, "name", "") == "health"]
    monkeypatch.setattr(health, "name", "alive")

    assert breaks(surface.routes() | {"route home /": ["POST"]}, "route") == [
        "route health /healthz is gone",
        "route home / lost GET",
    ]


def test_a_lost_flag_setting_or_task_is_noticed(monkeypatch):
    kept = [each for each in verify.command.params if each.name != "trust"]
    monkeypatch.setattr(verify.command, "params", kept)
    monkeypatch.setattr("tengate.configuration.oidc.providers", lambda env: {})
    surface.tasks()
    monkeypatch.delitem(app.tasks, "decisions.seal_record")

    assert breaks(surface.commands(), "command") == ["command tengate verify lost --trust"]
    assert "setting TENGATE_OIDC_CLIENT_ID is gone" in breaks(surface.settings(), "setting")
    assert "task decisions.seal_record is gone" in breaks(surface.tasks(), "task")


def test_a_lost_outcome_or_id_of_a_webhook_is_noticed(monkeypatch):
    released = surface.events()
    monkeypatch.delitem(events.DECISIONS, "invoice.paid")
    monkeypatch.setattr(events, "IDS", events.IDS[1:])

    assert list(surface.breaks(released, surface.events())) == [
        "event invoice.decided lost paid",
        "event body lost data.offer",
    ]


def test_a_change_to_the_api_is_noticed(schema):
    changed = copy.deepcopy(schema)
    components = changed["components"]["schemas"]
    del components["Error"], components["Purchase"]["properties"]["title"]
    components["SettingsRequest"]["required"].append("title")
    changed["paths"]["/api/v1/purchases/"]["get"]["operationId"] = "list_buys"

    assert breaks(surface.api(changed), "operation", "component") == [
        "component Error is gone",
        "component Purchase lost title",
        "component SettingsRequest now requires title",
        "operation list_purchases GET /api/v1/purchases/ is gone",
    ]


class StricterTerms(terms.Terms):
    penalty: int


@pytest.mark.parametrize(
    ("owner", "name", "value", "fault"),
    [
        (cost, "all_in", None, "cost:all_in is gone"),
        (report, "Finding", None, "report:Finding is gone"),
        (report, "REPORT_VERSION", None, "report lost REPORT_VERSION"),
        (report.Report, "to_json", None, "Report.to_json is gone"),
        (report.Report, "usable_hours", None, "Report lost usable_hours"),
        (Delivery, "seed", None, "Delivery lost seed"),
        (terms, "Terms", StricterTerms, "Terms now requires penalty"),
        (proposals, "reopen", lambda *, actor, purchase: 0, "reopen lost reason"),
        (proposals, "void", lambda decision, change, by: 0, "void now requires by"),
        (proposals, "void", lambda change, decision: 0, "no longer takes decision as argument 1"),
        (proposals, "void", lambda decision, *, change: 0, "no longer takes change as argument 2"),
    ],
)
def test_a_change_to_a_python_name_is_noticed(monkeypatch, owner, name, value, fault):
    if value is None:
        monkeypatch.delattr(owner, name)
    else:
        monkeypatch.setattr(owner, name, value)

    assert fault in "\n".join(python_names.breaks(surface.read(FIRST, *PYTHON)))


def test_a_module_may_move_and_warn_but_not_go(monkeypatch):
    def moved(name):
        warnings.warn("It has moved.", DeprecationWarning, stacklevel=2)
        return getattr(cost, name)

    released = surface.read(FIRST, *PYTHON)
    released = {k: v for k, v in released.items() if "rules.cost" in k or "dealings" in k}
    alias = types.ModuleType("alias")
    alias.__getattr__ = moved
    monkeypatch.setitem(sys.modules, "procurement.rules.cost", alias)
    monkeypatch.setitem(sys.modules, "decisions.dealings", None)

    [fault] = python_names.breaks(released)

    assert fault.startswith("module decisions.dealings is gone")
