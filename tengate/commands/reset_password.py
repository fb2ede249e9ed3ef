import click

from tengate import startup
from tengate.commands import Unusable


@click.command()
@click.argument("email")
def command(email: str) -> None:
    """Print a one-time link with which EMAIL chooses a new password.

    For an administrator who is locked out. It is logged in each of the person's purchases. The
    link starts with TENGATE_URL, so set that if you serve on another address than the default.
    """
    startup.open_workspace()
    from django.db import DatabaseError

    from core.errors import DomainError
    from core.models import User
    from procurement.services import team

    try:
        person = User.objects.get(email=email.lower())
        click.echo(team.reset_password(actor=None, person=person).url)
    except User.DoesNotExist as error:
        raise Unusable(f"Nobody has the address {email}.") from error
    except DatabaseError as error:
        raise Unusable(f"No accounts can be read ({error}). Is TENGATE_DATA_DIR right?") from error
    except DomainError as error:
        raise Unusable(error.message) from error
