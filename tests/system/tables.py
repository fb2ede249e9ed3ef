"""The database's tables, in a form that two databases can be compared by."""

from django.db import connection

from core.db import triggers

KINDS = ("columns", "primary_key", "unique", "foreign_key", "check", "index")


def describe():
    """Constraints go without their names: Django finds them by their columns."""
    look, found = connection.introspection, {"missing triggers": sorted(triggers.missing())}
    with connection.cursor() as cursor:
        for table in look.table_names(cursor):
            found[table] = sorted(
                [
                    repr((c.name, c.type_code, c.display_size, c.precision, c.scale, c.null_ok))
                    for c in look.get_table_description(cursor, table)
                ]
                + [
                    repr([constraint[kind] for kind in KINDS])
                    for constraint in look.get_constraints(cursor, table).values()
                ]
            )
    return found
