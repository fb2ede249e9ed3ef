import pytest

from procurement.services import team
from tests.procurement import build as early
from tests.scorecards import build


@pytest.fixture
def round(cast):
    """A blind round on two offers. The reviewer is also a scorer, in reserve."""
    purchase = build.locked(cast)
    team.set_roles(
        actor=cast.lead, purchase=purchase, person=cast.reviewer, roles=["reviewer", "scorer"]
    )
    offers = [early.offer(cast, purchase, name) for name in ("Arcline Robotics", "Corvid Data")]
    build.declare(cast.reviewer, purchase)
    return build.start_round(cast, purchase, offers)


@pytest.fixture
def offers(round):
    return list(round.purchase.offers.all())
