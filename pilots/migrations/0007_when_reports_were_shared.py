import json

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def from_the_audit_chain(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    database = schema_editor.connection.alias
    deliveries = apps.get_model("pilots", "Delivery").objects.using(database)
    entries = apps.get_model("core", "Entry").objects.using(database)
    for entry in entries.filter(action="report.shared"):
        deliveries.filter(pk=json.loads(entry.text)["data"]["delivery"]).update(shared_at=entry.at)


class Migration(migrations.Migration):
    dependencies = [("core", "0001_initial"), ("pilots", "0006_appeals")]

    operations = [
        migrations.RunPython(from_the_audit_chain, migrations.RunPython.noop, elidable=True)
    ]
