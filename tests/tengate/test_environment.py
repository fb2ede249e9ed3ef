from urllib.parse import quote

import pytest
import redis
from django.core.exceptions import ImproperlyConfigured

from tengate.configuration.environment import Environment
from tests.system.installation import Workspace

PASSWORDS = ["a/b", "123/456", "a#b?c", "p@ss:w/rd", "$ecret9", "[x]+y z", "pässwörd€", "50%"]


@pytest.fixture
def env(monkeypatch):
    def holding(value):
        monkeypatch.setenv("SETTING", value)
        return Environment()

    return holding


@pytest.mark.parametrize("value", ["$ecret9", "$HOME", "$$x", r"\$x"])
def test_a_value_that_starts_with_a_dollar_is_taken_as_written(env, value):
    assert env(value).str("SETTING", default="") == value


@pytest.mark.parametrize("password", PASSWORDS)
@pytest.mark.parametrize("write", [str, lambda text: quote(text, safe="")])
def test_a_password_in_an_address_may_hold_any_character(env, password, write):
    mail = env(f"smtp+tls://me@example.com:{write(password)}@mail.test:587").mail("SETTING")
    assert [mail[f"EMAIL_{key}"] for key in ("HOST_USER", "HOST_PASSWORD", "HOST", "PORT")] == [
        "me@example.com",
        password,
        "mail.test",
        587,
    ]
    url = f"postgres://me:{write(password)}@db.test:5433/name?application_name=a@b"
    database = env(url).database("SETTING")
    assert [database[key] for key in ("PASSWORD", "HOST", "PORT", "NAME", "OPTIONS")] == [
        password,
        "db.test",
        5433,
        "name",
        {"application_name": "a@b"},
    ]
    url = env(f"redis://:{write(password)}@cache.test:6380/2").redis("SETTING")
    assert redis.connection.parse_url(url) == {
        "password": password,
        "host": "cache.test",
        "port": 6380,
        "db": 2,
    }


@pytest.mark.parametrize(
    ("url", "port", "starttls", "implicit"),
    [
        ("smtp://mail.test", 25, False, False),
        ("smtp+tls://mail.test:587", 587, True, False),
        ("smtp+ssl://mail.test", 465, False, True),
        ("smtps://mail.test", 465, False, True),
        ("smtps://mail.test:2465", 2465, False, True),
        ("smtps://mail.test:587", 587, True, False),
    ],
)
def test_the_scheme_chooses_how_mail_is_encrypted(env, url, port, starttls, implicit):
    mail = env(url).mail("SETTING")
    found = mail["EMAIL_PORT"], mail.get("EMAIL_USE_TLS", False), mail.get("EMAIL_USE_SSL", False)
    assert found == (port, starttls, implicit)


def test_a_number_that_is_none_names_its_variable(env):
    with pytest.raises(ImproperlyConfigured, match="SETTING must be a whole number"):
        env("2 MB").int("SETTING", default=1)


@pytest.mark.parametrize(
    ("name", "url"),
    [
        ("EMAIL_URL", "smtp+tls://me:hunter2"),
        ("EMAIL_URL", "hunter2:x@mail.test"),
        ("DATABASE_URL", "postgres://me:hunter2/name"),
        ("REDIS_URL", "redis://:hunter2/0"),
    ],
)
def test_a_malformed_address_is_named_and_not_printed(tmp_path, name, url):
    workspace = Workspace(tmp_path)
    workspace.env[name] = url
    done = workspace.run("migrate")
    assert done.returncode == 2
    assert f"{name} must be written like" in done.stderr
    assert "hunter2" not in done.stderr
