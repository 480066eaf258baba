"""The Helm values, rendered by the JupyterHub chart that JUPYTERHUB_CHART names."""

import base64
import json
import os
import shutil
import subprocess

import pytest
import yaml


@pytest.fixture
def render(root, tmp_path):
    if not (os.environ.get("JUPYTERHUB_CHART") and shutil.which("helm")):
        pytest.skip("needs helm, and JUPYTERHUB_CHART set to the chart's folder")
    chart = shutil.copytree(os.environ["JUPYTERHUB_CHART"], tmp_path / "chart")
    # Helm reads a schema as JSON, and the chart's repository keeps it as YAML.
    if not (schema := chart / "values.schema.json").exists():
        schema.write_text(json.dumps(yaml.safe_load((chart / "values.schema.yaml").read_text())))
    command = ["helm", "template", "npulab", chart, "--values", root / "workshop/helm-values.yaml"]
    return lambda *more: subprocess.run([*command, *more], capture_output=True, text=True)


def test_a_pod_with_a_board_may_open_it(root):
    values = yaml.safe_load((root / "workshop/helm-values.yaml").read_text())
    board = values["singleuser"]["profileList"][1]["kubespawner_override"]
    assert board["extra_resource_limits"] == {"huawei.com/Ascend910": "1"}
    assert board["supplemental_gids"] == [1000]


def test_the_chart_accepts_the_values_and_hands_them_to_the_hub(render):
    done = render()
    assert done.returncode == 0, done.stderr
    found = {(d["kind"], d["metadata"]["name"]): d for d in yaml.safe_load_all(done.stdout) if d}
    handed = yaml.safe_load(base64.b64decode(found["Secret", "hub"]["data"]["values.yaml"]))
    assert "supplemental_gids" in handed["singleuser"]["profileList"][1]["kubespawner_override"]


def test_the_schema_is_in_force(render):
    assert "schema" in render("--set", "singleuser.noSuchKey=1").stderr
