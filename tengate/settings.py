"""Settings, read from the environment. docs/operations.md lists each variable."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
from django.core.exceptions import ImproperlyConfigured

from core.auth import rate_limits
from tengate.configuration import oidc, workspace
from tengate.configuration.environment import Environment

django_stubs_ext.monkeypatch()
env = Environment()


def _rate(name: str, default: str, form: re.Pattern[str]) -> str:
    """A typo would otherwise show only as a server error at the first request."""
    if not form.fullmatch(rate := env.str(name, default=default)):
        raise ImproperlyConfigured(f"{name} must be written like {default}")
    return rate


DATA_DIR = workspace.prepare()
# A wheel carries docs/, templates/ and static/ inside this package; a checkout has them beside it.
_package = Path(__file__).resolve().parent
ASSET_DIR = _package if (_package / "templates").is_dir() else _package.parent

DEBUG = False
SECRET_KEY = env.str("TENGATE_SECRET_KEY", default="") or workspace.secret_key(DATA_DIR)

# Links in mail and on the console start with this, never with a request's Host header.
SITE_URL = env.str("TENGATE_URL", default="http://127.0.0.1:8000").rstrip("/")
ALLOWED_HOSTS = [
    "127.0.0.1",
    "localhost",
    "[::1]",
    urlsplit(SITE_URL).hostname,
    *env.list("TENGATE_ALLOWED_HOSTS", default=[]),
]
# Set by `tengate serve`, when nothing but this machine can reach it.
ON_LOOPBACK = env.bool("TENGATE_ON_LOOPBACK", default=False)
CSRF_TRUSTED_ORIGINS = [SITE_URL]
CSRF_FAILURE_VIEW = "core.http.error_pages.csrf_failure"
SESSION_ENGINE = "core.backends.sessions"
SESSION_COOKIE_NAME = "tengate_session"
CSRF_COOKIE_NAME = "tengate_csrf"

# Tengate speaks plain HTTP, so an https address means that a proxy stands in front.
_https = SITE_URL.startswith("https://")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _https
# Each proxy appends to X-Forwarded-For. Whatever stands before their entries, the client wrote.
PROXY_COUNT = ALLAUTH_TRUSTED_PROXY_COUNT = env.int("TENGATE_PROXY_COUNT", default=int(_https))
if _https:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = urlsplit(SITE_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    # HSTS preloading binds a whole domain for good. That is for its owner to ask, not for us.
    SILENCED_SYSTEM_CHECKS = ["security.W021"]

OWN_APPS = [
    "tengate",
    "messaging",
    "decisions",
    "billing",
    "training",
    "scorecards",
    "pilots",
    "procurement",
    "core",
]
INSTALLED_APPS = [
    *OWN_APPS,
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_cotton",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]

MIDDLEWARE = [
    "core.http.middleware.PrivatePagesMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "core.http.uploads.UploadLimitMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "core.http.middleware.SlashMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "core.http.middleware.SignInRequiredMiddleware",
    "core.http.middleware.FormAuthorMiddleware",
    "core.http.middleware.SecondFactorRequiredMiddleware",
    "tengate.limited_roles.LimitedRolesMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "core.http.middleware.RefusalMiddleware",
    "tengate.idempotency.middleware.IdempotencyMiddleware",
]

ROOT_URLCONF = "tengate.urls"
WSGI_APPLICATION = "tengate.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSET_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "core.templatetags.authorship",
                "core.templatetags.display",
                "django.templatetags.static",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
COTTON_ISOLATE_BY_DEFAULT = True
FORM_RENDERER = "core.forms.Renderer"

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSET_DIR / "static", ("manual", ASSET_DIR / "docs")]
# Served from the installed packages, so that there is no collectstatic step.
WHITENOISE_USE_FINDERS = True

LANGUAGE_CODE = "en-gb"
USE_I18N = False
TIME_ZONE = env.str("TENGATE_TIME_ZONE", default="UTC")

# State

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES: dict[str, dict[str, Any]] = {
    "default": env.database("DATABASE_URL")
    or {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "tengate.sqlite3"}
}
DATABASES["default"] |= {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # IMMEDIATE makes writers queue. Without it, most concurrent transactions fail as "locked".
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL",
    }
else:
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)

REDIS_URL = env.redis("REDIS_URL")
CACHES = {
    "default": {
        "BACKEND": "core.backends.cache.SharedCache",
        "LOCATION": REDIS_URL,
        "KEY_PREFIX": "tengate",
        # At the default of 300, a busy minute would push the counts of rate limits out.
        "OPTIONS": {"MAX_ENTRIES": 10_000},
    }
}

MEDIA_ROOT = DATA_DIR / "files"
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_HANDLERS = [
    "django.core.files.uploadhandler.MemoryFileUploadHandler",
    "core.http.uploads.TemporaryFileHandler",
]
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "core.backends.storage.Folder"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if _files := env.str("TENGATE_FILES_S3", default=""):
    _place = urlsplit(_files)
    _bucket = {
        "bucket_name": _place.netloc,
        "location": _place.path.strip("/"),
        "endpoint_url": env.str("TENGATE_FILES_S3_ENDPOINT", default="") or None,
        "region_name": env.str("TENGATE_FILES_S3_REGION", default="") or "us-east-1",
        "access_key": env.str("TENGATE_FILES_S3_ACCESS_KEY", default=""),
        "secret_key": env.str("TENGATE_FILES_S3_SECRET_KEY", default=""),
    }
    if _place.scheme != "s3" or not _place.netloc:
        raise ImproperlyConfigured("TENGATE_FILES_S3 must look like s3://bucket/prefix.")
    # Without keys, the client would look for some on the host and ask a metadata service.
    if not (_bucket["access_key"] and _bucket["secret_key"]):
        raise ImproperlyConfigured(
            "TENGATE_FILES_S3 needs TENGATE_FILES_S3_ACCESS_KEY and TENGATE_FILES_S3_SECRET_KEY."
        )
    STORAGES["default"] = {"BACKEND": "core.backends.storage_s3.Bucket", "OPTIONS": _bucket}

# Jobs

EMBEDDED_BROKER = DATA_DIR / "broker.sqlite3"
CELERY_BROKER_URL = REDIS_URL or f"sqla+sqlite:///{EMBEDDED_BROKER}"
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = (
    {"connect_args": {"timeout": 30}}
    if CELERY_BROKER_URL.startswith("sqla+")
    else {"socket_connect_timeout": 2, "socket_timeout": 5, "max_retries": 0}
)
CELERY_TASK_DEFAULT_QUEUE = "general"
CELERY_TASK_IGNORE_RESULT = True
# A request must not wait for a broker that is down: the sweeper wakes the job later.
CELERY_TASK_PUBLISH_RETRY = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
JOB_HEARTBEAT_SECONDS = env.float("TENGATE_JOB_HEARTBEAT_SECONDS", default=10)
JOB_LOST_AFTER_SECONDS = 6 * JOB_HEARTBEAT_SECONDS
JOB_MAX_LOSSES = 3
RUNNERS_FILE = Path(env.str("TENGATE_RUNNERS_FILE", default="") or DATA_DIR / "runners.yaml")
PROBE_WORKERS = env.int("TENGATE_PROBE_WORKERS", default=1)
CELERY_BEAT_SCHEDULE_FILENAME = str(DATA_DIR / "schedule")
CELERY_BEAT_SCHEDULE: dict[str, dict[str, Any]] = {
    "sessions": {"task": "core.clear_sessions", "schedule": 3600},
    "keys": {"task": "core.prune_idempotency_keys", "schedule": 3600},
    "sweep": {"task": "core.sweep", "schedule": JOB_HEARTBEAT_SECONDS},
    "remind": {"task": "procurement.remind_vendors", "schedule": 900},
    "discard": {"task": "core.discard_old_sheets", "schedule": 3600},
    "summaries": {"task": "tengate.renew_summaries", "schedule": 10},
    "prune_deliveries": {"task": "pilots.prune", "schedule": 3600},
    "waiting": {"task": "tengate.mail_waiting", "schedule": 30},
    "waiting_messages": {"task": "tengate.announce_waiting", "schedule": 30},
    "messages": {"task": "messaging.send_due", "schedule": 10},
    "mentions": {"task": "messaging.tell_mentions", "schedule": 60},
    "prune_messages": {"task": "messaging.prune", "schedule": 3600},
    "prune": {"task": "tengate.prune_broker", "schedule": 300},
}

# Mail

MAIL_IS_SET_UP = bool(env.str("EMAIL_URL", default=""))
vars().update(env.mail("EMAIL_URL"))
EMAIL_TIMEOUT = 10
MAIL_DELAY_SECONDS = env.int("TENGATE_MAIL_DELAY_SECONDS", default=120)
DEFAULT_FROM_EMAIL = env.str("TENGATE_MAIL_FROM", default="Tengate <tengate@localhost>")

# Webhooks

WEBHOOK_PRIVATE_HOSTS = [
    host.strip().lower() for host in env.list("TENGATE_WEBHOOK_PRIVATE_HOSTS", default=[])
]

# People

AUTH_USER_MODEL = "core.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.Argon2PasswordHasher"]
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_ADAPTER = "core.auth.adapters.AccountAdapter"
ACCOUNT_DEFAULT_HTTP_PROTOCOL = urlsplit(SITE_URL).scheme
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[Tengate] "
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_FORMS = {
    "change_password": "core.auth.adapters.ChangePasswordForm",
    "reset_password_from_key": "core.auth.adapters.ResetPasswordForm",
}
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
ACCOUNT_RATE_LIMITS = {
    "reauthenticate_hourly": "30/h/user",
    "keep_form": "30/h/ip",
    "login_failed": _rate("TENGATE_SIGN_IN_RATE", "5/5m/key,10/m/ip", rate_limits.ALLAUTH),
    "vendor_link": _rate("TENGATE_VENDOR_LINK_RATE", "300/m/key", rate_limits.ALLAUTH),
    "vendor_passphrase": "10/5m/key",
}
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
MFA_ADAPTER = "core.auth.adapters.SecondFactorAdapter"
MFA_FORMS = {"authenticate": "core.auth.adapters.CodeForm"}
MFA_TOTP_ISSUER = "Tengate"
# Also the code before and the code after, for a slow hand or a phone's clock.
MFA_TOTP_TOLERANCE = 1
SOCIALACCOUNT_ADAPTER = "core.views.sso.Adapter"
SOCIALACCOUNT_PROVIDERS = oidc.providers(env)
OIDC_REAUTHENTICATES = oidc.reauthenticates(env)
OIDC_NEEDS_AUTH_TIME = env.bool("TENGATE_OIDC_NEEDS_AUTH_TIME", default=True)

# Deliveries

DELIVERY_ROOTS = [Path(root) for root in env.list("TENGATE_DELIVERY_ROOTS", default=[])]
DELIVERY_HUB = env.bool("TENGATE_DELIVERY_HUB", default=False)
DELIVERY_S3_PREFIXES = env.list("TENGATE_DELIVERY_S3_PREFIXES", default=[])
DELIVERY_S3_ENDPOINT = env.str("TENGATE_DELIVERY_S3_ENDPOINT", default="")
DELIVERY_S3_REGION = env.str("TENGATE_DELIVERY_S3_REGION", default="us-east-1")
DELIVERY_S3_ACCESS_KEY = env.str("TENGATE_DELIVERY_S3_ACCESS_KEY", default="")
DELIVERY_S3_SECRET_KEY = env.str("TENGATE_DELIVERY_S3_SECRET_KEY", default="")

# Records

ORGANISATION = env.str("TENGATE_ORGANISATION", default="")
PAPER_SIZE = env.str("TENGATE_PAPER_SIZE", default="A4")
SIGNING_PKCS12 = env.str("TENGATE_SIGNING_PKCS12", default="")
SIGNING_PASSPHRASE = env.str("TENGATE_SIGNING_PASSPHRASE", default="")
TIMESTAMP_URL = env.str("TENGATE_TIMESTAMP_URL", default="")

# Limits

MAX_TEXT_CHARACTERS = env.int("TENGATE_MAX_TEXT_CHARACTERS", default=20_000)
MAX_BODY_BYTES = env.int("TENGATE_MAX_BODY_BYTES", default=2_000_000)
MAX_BODY_DEPTH = env.int("TENGATE_MAX_BODY_DEPTH", default=32)
MAX_EVIDENCE_BYTES = env.int("TENGATE_MAX_EVIDENCE_BYTES", default=200_000_000)
MAX_SHEET_BYTES = env.int("TENGATE_MAX_SHEET_BYTES", default=50_000_000)
MAX_SHEET_ROWS = env.int("TENGATE_MAX_SHEET_ROWS", default=1_000_000)
MAX_DELIVERY_BYTES = env.int("TENGATE_MAX_DELIVERY_BYTES", default=50_000_000_000)
MAX_VENDOR_BYTES = env.int("TENGATE_MAX_VENDOR_BYTES", default=1_000_000_000_000)
MAX_DELIVERY_FILES = env.int("TENGATE_MAX_DELIVERY_FILES", default=500_000)
# Two evaluations come in one form, and a delivery comes in pieces of 8 MB.
_largest = max(MAX_EVIDENCE_BYTES, 2 * MAX_SHEET_BYTES, 8_000_000)
MAX_UPLOAD_BYTES = env.int("TENGATE_MAX_UPLOAD_BYTES", default=_largest)
DATA_UPLOAD_MAX_MEMORY_SIZE = MAX_BODY_BYTES
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5_000

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "core.api.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["tengate.limited_roles.IsAdmitted"],
    "DEFAULT_PARSER_CLASSES": ["core.api.parsers.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "core.api.queries.Pagination",
    "DEFAULT_SCHEMA_CLASS": "core.api.schema.AutoSchema",
    "DEFAULT_THROTTLE_CLASSES": ["core.api.throttling.PersonThrottle"],
    "DEFAULT_THROTTLE_RATES": {"user": _rate("TENGATE_API_RATE", "1200/min", rate_limits.API)},
    "EXCEPTION_HANDLER": "core.api.errors.handle",
    "NUM_PROXIES": PROXY_COUNT,
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Tengate",
    "DESCRIPTION": (
        "Everything that the pages do, with the same roles. Send `Authorization: Bearer TOKEN`. "
        "Decimals travel as strings. Send back the `revision` that you read with each change. "
        "Every error has the shape `Error`."
    ),
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "AUTHENTICATION_WHITELIST": ["core.api.authentication.BearerAuthentication"],
    "DEFAULT_GENERATOR_CLASS": "tengate.api.schema.Generator",
    "COMPONENT_SPLIT_REQUEST": True,
    # Choices stay inline, so that two fields named `state` cannot collide.
    "POSTPROCESSING_HOOKS": [],
}

# Logs

LOG_FORMAT = env.str("TENGATE_LOG_FORMAT", default="text")
if LOG_FORMAT not in ("text", "json"):
    raise ImproperlyConfigured("TENGATE_LOG_FORMAT must be text or json.")
# Below warnings these tell of each step that they take, and S3's clients print their credentials.
_talkative = ["boto3", "botocore", "celery.app.trace", "celery.beat", "celery.worker.strategy"]
_talkative += ["fontTools", "s3transfer", "urllib3", "weasyprint.progress"]
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {
            "class": "core.backends.logs.RedactingFormatter",
            "format": "{asctime} {levelname} {name}: {message}",
            "style": "{",
        },
        "json": {"class": "core.backends.logs.JsonFormatter"},
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": LOG_FORMAT}},
    "root": {"handlers": ["console"], "level": env.str("TENGATE_LOG_LEVEL", default="WARNING")},
    "loggers": {
        # A refused request is no fault of the server.
        "django.request": {"level": "ERROR"},
        # It warns of the tidying up that fails after an error, and raises that error itself.
        "psycopg": {"level": "ERROR"},
        **{name: {"level": "WARNING"} for name in _talkative},
    },
}
