import os
import subprocess
import sys

import requests
from click.testing import CliRunner

from cala_cli.main import main

TOKEN = "a-token-for-this-test"


def test_the_example_is_not_written_over_other_files(tmp_path):
    done = CliRunner().invoke(main, ["demo", "--out", str(tmp_path)])
    assert (done.exit_code, done.stderr) == (1, f"Error: Cannot write {tmp_path}: File exists.\n")
    assert not list(tmp_path.iterdir())


def test_the_demo_serves_a_search_of_the_example_site_and_leaves_nothing_behind(tmp_path):
    (tmp_path / "cala.toml").write_text("[about another site")
    command = [sys.executable, "-m", "cala_cli", "demo", "--no-browser"]
    environment = os.environ | {"TMPDIR": str(tmp_path), "CALA_TOKEN": TOKEN}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, text=True) as demo:
        try:
            address = next(line.split()[1] for line in demo.stderr if line.startswith("Search:"))
            hit = requests.get(f"{address}api/search", {"q": "parking permits"}).json()["hits"][0]
            assert hit["ancestors"][-1]["title"] == "Parking and travel"
            assert hit["children"][0]["title"] == "Resident permits"
            assert "<h1>Resident permits</h1>" in requests.get(hit["children"][0]["url"]).text
            study = requests.get(f"{address}logs", headers={"Authorization": f"Bearer {TOKEN}"})
            assert "simulated visits" in study.text
            assert list(tmp_path.glob("cala-demo-*"))
        finally:
            demo.terminate()
    assert demo.returncode == 0
    assert not list(tmp_path.glob("cala-demo-*"))
