"""A new installation's tables come from the models, and every later migration must fit them."""

import json

from tests.system.tables import describe

INSTALL = """
import json
from tengate import schema
from tests.system.tables import describe
schema.migrate()
print(json.dumps(describe()))
"""


def test_they_are_the_tables_that_the_migrations_make(db, workspace):
    from_models, from_migrations = json.loads(workspace.python(INSTALL)), describe()

    assert from_models.pop("missing triggers") == []
    del from_migrations["missing triggers"]
    # Django's migrations give this unused table a wider id than its own model has.
    del from_models["auth_group_permissions"], from_migrations["auth_group_permissions"]
    assert len(from_models) > 50
    assert from_models == from_migrations
