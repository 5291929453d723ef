import csv
import subprocess
import sys

import pytest

from molglot.cli.main import main
from molglot.metrics.bootstrap import Estimate
from molglot.report import escaping


@pytest.fixture
def runs(result):
    extra = {"levenshtein": Estimate(12.0)}
    return [
        str(result("a", [1, 0, 0, 0] * 10, {"model": "a_1"}, extra=extra)),
        str(result("b", [1] * 40, {"model": "$\\bad{$|<b>"}, extra=extra, version=2)),
    ]


def test_every_form_holds_the_main_table(runs, tmp_path, capsys):
    files = {each: tmp_path / f"out.{each}" for each in ("md", "tex", "csv", "png", "svg")}
    main(["report", *runs, *(f"--output={path}" for path in files.values())])
    printed = " ".join(capsys.readouterr().out.split())
    assert "Settings that differ: model" in printed
    assert "accuracy model=a_1 1 40 0.250 0.1" in printed
    assert "1.000 to 1.000 0.125 task version 2, not 1" in printed
    assert r"| model=\$\\bad{\$\|\<b\> |" in files["md"].read_text()
    assert r"accuracy & model=a\_1 & 1 & 40 & 0.250 & " in files["tex"].read_text()
    assert r"model=\$\textbackslash{}bad\{\$\textbar{}" in files["tex"].read_text()
    rows = list(csv.DictReader(files["csv"].read_text().splitlines()))
    assert [(row["metric"], row["mean"], row["not_comparable"]) for row in rows[:2]] == [
        ("accuracy", "0.25", ""),
        ("accuracy", "1.0", "task version 2, not 1"),
    ]
    assert files["png"].read_bytes().startswith(b"\x89PNG")
    assert "levenshtein" in files["svg"].read_text()


def test_metrics_can_be_chosen(runs, capsys):
    main(["report", *runs, "--metric", "levenshtein"])
    printed = capsys.readouterr().out
    assert "12.000" in printed
    assert "accuracy" not in printed


def test_a_formula_in_a_name_stays_text_in_csv(result, tmp_path):
    run = result("a", [1], {"model": "=SUM(A1)"})
    main(["report", str(run), "-o", str(tmp_path / "out.csv")])
    assert ",'=SUM(A1)," in (tmp_path / "out.csv").read_text()


@pytest.mark.parametrize(
    ("escape", "text", "escaped"),
    [
        (escaping.spreadsheet, "\t+1;-2; @x", "'+1;'-2;' @x"),
        (escaping.spreadsheet, "lr=-1", "lr=-1"),
        (escaping.markdown, "![a](http://b) _c_ d_e\n# f", r"\!\[a\](http\://b) \_c\_ d_e \# f"),
        (
            escaping.latex,
            r"[a] 5% ^^5c #&~",
            r"{[}a{]} 5\% " + r"\textasciicircum{}" * 2 + r"5c \#\&\textasciitilde{}",
        ),
        (escaping.plain, "a\x1b[2J\r\nb\ud800", "a\ufffd[2J b\ufffd"),
    ],
)
def test_text_stays_text(escape, text, escaped):
    assert escape(text) == escaped


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing"], "missing is not a folder"),
        (["empty"], "nothing to report. empty holds no results"),
        (["a", "-o", "out.html", "-o", "out.pdf"], "cannot be '.pdf': choose from .html"),
        (["a", "-o", "empty"], "empty is a folder"),
        (["a", "--metric", "acuracy"], "Did you mean accuracy?"),
    ],
)
def test_mistakes_are_named(runs, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    with pytest.raises(SystemExit, match=message):
        main(["report", *arguments])
    assert not list(tmp_path.glob("out.*"))


def test_a_page_with_no_plot_imports_nothing_slow(runs, tmp_path):
    code = (
        "import sys; from molglot.report import write_report;"
        "write_report([sys.argv[1]], sys.argv[2]);"
        "print({'torch', 'matplotlib', 'scipy.special'} & sys.modules.keys())"
    )
    command = [sys.executable, "-c", code, runs[0], tmp_path / "report.html"]
    assert subprocess.check_output(command, text=True).strip() == "set()"
    assert "0.250" in (tmp_path / "report.html").read_text(encoding="utf-8")
