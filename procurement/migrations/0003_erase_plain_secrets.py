from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

TABLES = "core_job, django_session, mfa_authenticator, procurement_vendorlink"


def erase(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Both databases leave a row's earlier versions in their files until those are rewritten."""
    if not apps.get_model("core", "User").objects.exists():
        return
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute(f"VACUUM FULL {TABLES}")
    else:
        schema_editor.execute("VACUUM")
        schema_editor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


class Migration(migrations.Migration):
    # VACUUM cannot run in a transaction.
    atomic = False
    dependencies = [("core", "0004_encrypt_secrets"), ("procurement", "0002_encrypt_links")]

    operations = [migrations.RunPython(erase, migrations.RunPython.noop, elidable=True)]
