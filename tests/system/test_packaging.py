"""Tengate as its users install it: into a clean environment, away from the checkout."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile

from uv import find_uv_bin

from tests.system.installation import ROOT, Workspace

UV = find_uv_bin()


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def repository_of_the_working_tree(folder):
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(None, names.split("\0")):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    identity = ["-c", "user.name=Tests", "-c", "user.email=tests@example.com"]
    run("git", "init", "-q", cwd=folder)
    run("git", "add", "-A", cwd=folder)
    run("git", *identity, "commit", "-q", "--no-gpg-sign", "-m", "Everything", cwd=folder)
    return folder


def test_installed_from_git_it_builds_the_demo_seals_a_record_and_serves_styled_pages(tmp_path):
    source = repository_of_the_working_tree(tmp_path / "source")
    environment = tmp_path / "environment"
    # The locked versions, so that a new release of a library cannot fail this test by itself.
    run(
        UV,
        "export",
        "--frozen",
        "--no-emit-project",
        "--no-hashes",
        "-o",
        tmp_path / "pins.txt",
        cwd=source,
    )
    run(UV, "venv", "--python", sys.executable, environment, cwd=tmp_path)
    install = [UV, "pip", "install", "--python", environment, "-c", "pins.txt"]
    run(*install, f"tengate @ git+{source.as_uri()}", cwd=tmp_path)

    # A wheel, built by way of the source archive, holds the very same files.
    run(UV, "build", "--python", sys.executable, "-o", tmp_path / "dist", cwd=source)
    shutil.rmtree(source)
    [packages] = environment.glob("lib/*/site-packages")
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        names = [name for name in wheel.namelist() if ".dist-info/" not in name]
        assert [name for name in names if (packages / name).read_bytes() != wheel.read(name)] == []
    assert {"tengate/templates/base.html", "procurement/data/gates.yaml"} <= set(names)
    assert not [name for name in names if name.startswith(("tests/", "benchmarks/"))]

    workspace = Workspace(tmp_path, program=str(environment / "bin/tengate"))
    made = workspace.run("demo", "--json")
    assert made.returncode == 0, made.stderr
    demo = json.loads(made.stdout)
    assert workspace.run("verify", *demo["records"], "--trust", demo["certificate"]).returncode == 0
    tokens = {account["role"]: account["token"] for account in demo["accounts"]}
    roles = "admin lead scorer1 scorer2 reviewer approver viewer outsider finance counsel"
    assert list(tokens) == roles.split()
    assert len({account["password"] for account in demo["accounts"]}) == 10

    with workspace.serve() as site:
        assert site.setup_link is None
        status, page = site.request("GET", "/accounts/login/")
        assert (status, b"This is a demo" in page) == (200, True)
        assets = re.findall(r'(?:href|src)="(/static/[^"]+)"', page.decode())
        assert "/static/tengate.css" in assets
        assert {site.request("GET", asset)[0] for asset in assets} == {200}
        status, page = site.request("GET", "/manual/tutorial/")
        pictures = re.findall(r'src="(/static/manual/[^"]+)"', page.decode())
        assert (status, {site.request("GET", it)[0] for it in pictures}) == (200, {200})
        counts = {
            role: site.request("GET", "/api/v1/purchases/", token=tokens[role])[1]["count"]
            for role in ("viewer", "outsider")
        }
        assert counts == {"viewer": 8, "outsider": 0}

    again = workspace.run("demo")
    assert (again.returncode, "already has people" in again.stderr) == (2, True)


def test_every_package_of_the_wheel_enters_the_docker_image():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    let_in = {line[1:] for line in (ROOT / ".dockerignore").read_text().split() if line[0] == "!"}
    assert {*wheel["packages"], *wheel["force-include"]} <= let_in
