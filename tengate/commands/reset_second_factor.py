import click

from tengate.command_helpers.accounts import account_of


@click.command(short_help="Reset an account's second factor.")
@click.argument("email")
def command(email: str) -> None:
    """Remove the second factor of the account EMAIL, if its phone and recovery codes are lost.

    This signs them out and revokes their API tokens.
    It is logged in each of the person's purchases.
    """
    with account_of(email) as person:
        from procurement.services import team

        team.reset_second_factor(actor=None, person=person)
        click.echo(f"The second factor of {person} is reset. They can sign in and set up another.")
