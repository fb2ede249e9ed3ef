from typing import ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower
from django.utils import timezone

from core.revisions import revision_of


class User(AbstractBaseUser):
    """A person of the buying organisation. People are deactivated, never deleted."""

    email = models.EmailField(unique=True)
    #: Unique, since pages, marks and records name a person by it alone.
    name = models.CharField(max_length=120, unique=True)
    is_admin = models.BooleanField(default=False)
    is_active = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)
    #: The same for everybody. Held here, it costs a request no query.
    second_factor_required = models.BooleanField(default=False)
    #: Who the single sign-on provider says this is. An address can pass to somebody else.
    sso_issuer = models.CharField(max_length=500, blank=True)
    sso_subject = models.CharField(max_length=255, blank=True)
    #: Raising it ends every session.
    session_epoch = models.PositiveIntegerField(default=0)
    wants_mail = models.BooleanField(default=True)

    #: Not stored: the limited roles that the route of the current request lets in.
    admitted_roles: frozenset[str] = frozenset()
    #: Not stored: the roles held in any purchase, once the current request has read them.
    held_roles: frozenset[str] | None = None

    USERNAME_FIELD = EMAIL_FIELD = "email"

    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()

    class Meta:
        ordering = ["name", "pk"]
        constraints = [
            models.CheckConstraint(name="user_email_lower", condition=Q(email=Lower("email"))),
            models.UniqueConstraint(
                name="one_person_an_identity",
                fields=["sso_issuer", "sso_subject"],
                condition=~Q(sso_subject=""),
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def get_session_auth_hash(self) -> str:
        return f"{super().get_session_auth_hash()}:{self.session_epoch}"

    @property
    def revision(self) -> int:
        """Of what an administrator edits."""
        return revision_of(self.name, self.is_admin)

    @property
    def has_joined(self) -> bool:
        return self.has_usable_password() or bool(self.sso_subject)


class AccessLink(models.Model):
    """A one-time link that lets its holder choose how to sign in. Only its hash is kept."""

    class Purpose(models.TextChoices):
        SETUP = "setup", "First administrator"
        INVITATION = "invitation", "Invitation"
        RESET = "reset", "Password reset"

    purpose = models.CharField(max_length=20, choices=Purpose)
    person = models.OneToOneField(User, models.CASCADE, null=True, related_name="access_link")
    token_hash = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.CheckConstraint(
                name="link_names_a_person_unless_setup",
                condition=Q(purpose="setup", person=None) | ~Q(purpose="setup") & ~Q(person=None),
            )
        ]

    def __str__(self) -> str:
        return self.get_purpose_display()


class ApiToken(models.Model):
    """Acts as its owner through the API. Only its hash is kept."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=120)
    token_hash = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name
