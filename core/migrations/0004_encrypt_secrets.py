from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from core import encryption
from core.backends.sessions import stored_key


def encrypt(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for factor in apps.get_model("mfa", "Authenticator").objects.all():
        for name in factor.data.keys() & {"secret", "seed"}:
            factor.data[name] = encryption.encrypt(factor.data[name])
        factor.save(update_fields=["data"])

    jobs = apps.get_model("core", "Job").objects
    for pk in list(jobs.filter(task="core.send_mail").values_list("pk", flat=True)):
        job = jobs.get(pk=pk)
        job.args["body"] = encryption.encrypt(job.args["body"])
        job.save(update_fields=["args"])

    sessions = apps.get_model("sessions", "Session").objects
    for key, data in list(sessions.values_list("session_key", "session_data")):
        sessions.filter(pk=key).update(
            session_key=stored_key(key), session_data=encryption.encrypt(data)
        )


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0003_keyed_requests"),
        ("mfa", "0003_authenticator_type_uniq"),
        ("sessions", "0001_initial"),
    ]

    operations = [migrations.RunPython(encrypt, elidable=True)]
