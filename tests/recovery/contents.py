"""What an installation or a backup holds, read without the code under test."""

import json
from zipfile import ZipFile

from django.apps import apps

MANIFEST = "tengate-backup.json"


def every_row():
    return {
        model._meta.label: list(model._base_manager.order_by("pk").values())
        for model in apps.get_models(include_auto_created=True)
        if model._meta.label != "sessions.Session"
    }


def files_under(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and path.name != ".lock"
    }


def rewritten(source, target, change):
    """A copy of a backup, after `change(manifest, members)`."""
    with ZipFile(source) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members.pop(MANIFEST))
    change(manifest, members)
    with ZipFile(target, "w") as archive:
        for name, content in {MANIFEST: json.dumps(manifest), **members}.items():
            archive.writestr(name, content)
    return target
