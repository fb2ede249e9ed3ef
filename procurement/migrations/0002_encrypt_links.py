from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

import core.models.fields
import procurement.models.rfp


def encrypt(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """The field reads a plain token as it is, and saves it encrypted."""
    for link in apps.get_model("procurement", "VendorLink").objects.all():
        link.save(update_fields=["token"])


class Migration(migrations.Migration):
    dependencies = [("procurement", "0001_initial")]

    operations = [
        migrations.AlterField(
            model_name="vendorlink",
            name="token",
            field=core.models.fields.EncryptedField(
                default=procurement.models.rfp.new_token, max_length=200, unique=True
            ),
        ),
        migrations.RunPython(encrypt, elidable=True),
    ]
