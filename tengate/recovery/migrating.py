"""Bringing the database's tables up to date."""

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connection, migrations
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model


def migrate() -> None:
    """An empty database is made from the models, since replaying migrations takes seconds."""
    if not connection.introspection.table_names():
        _create()
    call_command("migrate", verbosity=0, skip_checks=True)


def _create() -> None:
    known = MigrationLoader(None).disk_migrations
    # The models say nothing of what these do. Elidable ones, and the libraries', convert old rows.
    by_hand = (migrations.RunSQL, migrations.RunPython, migrations.SeparateDatabaseAndState)
    own = [each for (app, _), each in known.items() if app in settings.OWN_APPS]
    steps = [step for each in own for step in each.operations if not step.elidable]
    if any(isinstance(step, by_hand) for step in steps):
        return
    models: list[type[Model]] = [MigrationRecorder.Migration, *apps.get_models()]
    with connection.schema_editor() as editor:
        for model in models:
            if model._meta.can_migrate(connection):
                editor.create_model(model)
        MigrationRecorder.Migration.objects.bulk_create(
            MigrationRecorder.Migration(app=app, name=name) for app, name in known
        )
