import json
import shutil

import click

from tengate import demo
from tengate.command_helpers import startup
from tengate.command_helpers.exits import Unusable


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print accounts and paths as JSON alone.")
def command(as_json: bool) -> None:
    """Fill an empty data folder with invented people, vendors and purchases.

    Set TENGATE_DATA_DIR to a new folder, run this, then `tengate serve`.
    """
    with startup.exclusive():
        startup.open_workspace(migrate=True)
        # Models can be imported only now.
        from django.conf import settings

        from core import access
        from core.errors import DomainError
        from decisions.exports import keys
        from tengate.demo import assistant, purchases
        from tengate.demo.cast import Cast

        if access.is_set_up():
            raise Unusable(
                "This workspace already has people in it, and the demo fills only an empty one. "
                "Set TENGATE_DATA_DIR to a new folder."
            )
        click.echo("Building the demo's purchases…", err=True)
        demo.keep_to_itself()
        try:
            keys.ensure()
            with assistant.started() as second:
                cast = Cast()
                record = purchases.build(cast, second)
        except DomainError as error:
            raise Unusable(error.message) from error
        sample = settings.DATA_DIR / "demo-record.pdf"
        with record.file.content.open("rb") as source, sample.open("wb") as copy:
            shutil.copyfileobj(source, copy)

    accounts = [
        {"role": it.role, "email": it.person.email, "password": it.password, "token": it.token}
        for it in cast.accounts.values()
    ]
    certificate = keys.certificate_path()
    if as_json:
        found = {"accounts": accounts, "records": [str(sample)], "certificate": str(certificate)}
        click.echo(json.dumps(found, indent=2))
        return
    for account in accounts:
        click.echo(f"  {account['email']:<24} {account['password']}")
    click.echo("On this machine you need no password: the sign-in page has a button for each.")
    click.echo(f"Check its signed record with: tengate verify {sample} --trust {certificate}")
