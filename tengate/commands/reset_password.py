import click

from tengate.command_helpers.accounts import account_of


@click.command(short_help="Print a password reset link.")
@click.argument("email")
def command(email: str) -> None:
    """Print a one-time password reset link for the account EMAIL.

    For an administrator who is locked out. It is logged in each of the person's purchases. The
    link starts with TENGATE_URL, so set that if you serve on another address than the default.
    """
    with account_of(email) as person:
        from procurement.services import team

        click.echo(team.reset_password(actor=None, person=person).url)
