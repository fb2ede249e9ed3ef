import shutil

from django.db import transaction

from pilots.models import Batch, DatasetCheck
from pilots.selectors import playback
from pilots.services import batches, checks
from tengate.recovery import backup
from tests import cast as people
from tests.inspection import deliveries
from tests.pilots import build

LINK = "hf://datasets/acme/totes"


def test_what_came_from_the_hub_is_restored_and_plays(tengate, folder, hub, tmp_path):
    hub.push("acme/totes", deliveries.delivery(tmp_path / "totes", episodes=1))
    with transaction.atomic():
        cast = people.create()
        pilot = build.planned(cast, build.offer(cast))
        checks.add_location(actor=cast.lead, location=LINK)
        batches.add_location(actor=cast.lead, delivery=pilot, location=LINK)
        build.settled(pilot)
        backup.write(tmp_path / "backup.zip")
        transaction.set_rollback(True)
    shutil.rmtree(folder)
    folder.mkdir()

    done = tengate("restore", tmp_path / "backup.zip")

    assert done.exit_code == 0, done.output
    for held in (DatasetCheck.objects.get(), Batch.objects.get()):
        assert len(playback.signals(held.episodes.get())["frames"]) == 120
    assert tengate("check", "--deliveries").exit_code == 0
