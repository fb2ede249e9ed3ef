from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def lapse(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A request to drop an offer from a round that has opened can never be confirmed."""
    changes = apps.get_model("scorecards", "RoundChange").objects
    changes.filter(state="asked", scorer=None, round__opened_at__isnull=False).update(
        state="lapsed", lapse_cause="All scorecards came in, and the marks opened."
    )


class Migration(migrations.Migration):
    dependencies = [("scorecards", "0003_lapsed_round_changes")]
    operations = [migrations.RunPython(lapse, migrations.RunPython.noop)]
