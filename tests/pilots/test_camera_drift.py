import pytest

from inspection.synthetic import write_lerobot
from tests.inspection.deliveries import zipped
from tests.inspection.test_pictures import filmed
from tests.pilots import build

pytestmark = pytest.mark.django_db


def test_the_data_page_says_from_which_episode_a_camera_shifted_and_how_far(cast, web, tmp_path):
    takes = [filmed(seed, shift=(5 * (seed >= 2), 0)) for seed in range(4)]
    pilot = build.planned(cast, build.offer(cast))
    build.upload(cast, pilot, zipped(write_lerobot(tmp_path / "batch", takes)))

    page = web(cast.lead).get(f"/deliveries/{build.settled(pilot).pk}/data/").text

    assert "is shifted by about 5 px" in page
    assert "from episode 2 to 3, compared with episode 0." in page
