import os
import subprocess
import sys
import tarfile
import zipfile

from toys import CHECKOUT, SMALL, run_command


def test_the_wheel_runs_from_another_folder(captions, tmp_path):
    """It is built from the sdist, which must hold all that it needs and no data."""
    build = [sys.executable, "-m", "build", "--no-isolation", "-o", tmp_path / "dist", CHECKOUT]
    subprocess.run(build, check=True, capture_output=True)
    with tarfile.open(next(tmp_path.glob("dist/*.tar.gz"))) as sdist:
        assert not [name for name in sdist.getnames() if name.split("/")[1] in ("data", "outputs")]
    zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))).extractall(tmp_path / "site")
    (empty := tmp_path / "empty").mkdir()
    options = {"cwd": empty, "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}}
    where = [sys.executable, "-c", "from molglot.cli.configs import CONF; print(CONF)"]
    assert subprocess.check_output(where, text=True, **options).startswith(str(tmp_path))
    given = ("data=chebi20", f"data.path={captions}", "trainer.max_steps=1", "logger=csv")
    trained = run_command("train", *SMALL, *given, "decoding.max_new_tokens=2", **options)
    assert trained.returncode == 0, trained.stderr
    assert (empty / trained.stdout.split("Report: ")[1].strip()).is_file()
