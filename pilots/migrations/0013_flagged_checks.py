from collections import defaultdict

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

AT_ONCE = 500


def copy_from_readings(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    database = schema_editor.connection.alias
    episodes = apps.get_model("pilots", "Episode").objects.using(database)
    readings = apps.get_model("pilots", "Reading").objects.using(database)
    groups = defaultdict(list)
    for pk, findings in readings.values_list("pk", "findings").iterator():
        names = sorted(name for name, it in findings.items() if it["outcome"] in ("fail", "warn"))
        if names:
            groups[f" {' '.join(names)} "].append(pk)
    for flagged, keys in groups.items():
        for at in range(0, len(keys), AT_ONCE):
            episodes.filter(pk__in=keys[at : at + AT_ONCE]).update(flagged=flagged)


class Migration(migrations.Migration):
    dependencies = [("pilots", "0012_dataset_checks")]

    operations = [
        migrations.AddField(
            model_name="episode",
            name="flagged",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.RunPython(copy_from_readings, migrations.RunPython.noop, elidable=True),
    ]
