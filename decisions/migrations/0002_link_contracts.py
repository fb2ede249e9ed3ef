from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def link(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A record started and ended contracts at the very moment of its sealing."""
    contracts = apps.get_model("procurement", "Contract").objects
    records = apps.get_model("decisions", "Record").objects
    for purchase, number, at in records.values_list(
        "decision__purchase", "decision__number", "sealed_at"
    ):
        rows = contracts.filter(offer__purchase=purchase)
        started = rows.filter(starts_at=at)
        started.update(record=f"TG-{purchase:04}-{number}")
        continued = list(started.values_list("offer", flat=True))
        rows.filter(ended_at=at, offer__in=continued).update(replaced="amended")
        rows.filter(ended_at=at).exclude(offer__in=continued).update(replaced="superseded")


class Migration(migrations.Migration):
    dependencies = [("decisions", "0001_initial"), ("procurement", "0005_contract_versions")]

    operations = [migrations.RunPython(link, migrations.RunPython.noop, elidable=True)]
