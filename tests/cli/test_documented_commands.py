"""Every command in the docs, run with toy data and a toy model in place of the real ones."""

import re
import shlex
from functools import cache

import pytest
from toys import BARE, CAPTIONS, CHECKOUT, SMALL, read_lines, write_lines, write_table

import molglot
from molglot.cli.configs import compose
from molglot.cli.main import main

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
#: Settings that are checked to exist, and then give way.
REPLACED = re.compile(
    r"-m$|(model|hydra|adapter|output_dir|logger|resume|decoding\.max_new_tokens|trainer\.devices"
    r"|trainer=|trainer\.max|(data|benchmark)\.(path|descriptions|vocabulary|split))"
)
FILES = {
    "RecognitionSet": "questions.jsonl",
    "EditingSet": "edits.jsonl",
    "MassSpecGym": "spectra.tsv",
    "Bbbp": "labels.csv",
    "Bace": "labels.csv",
}


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def commands():
    text = "".join(body for page in PAGES for _, body in blocks(page)).replace("\\\n", "")
    text = re.sub(r"^python (train|evaluate)\.py", r"molglot \1", text, flags=re.M)
    # A line with an optional part in brackets is a synopsis.
    return sorted({line for line in re.findall(r"^molglot (.*)", text, re.M) if " [" not in line})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The files that the docs name."""
    folder = tmp_path_factory.mktemp("docs")
    rings = [f"C1{'C' * size}C1{ending}" for size in range(2, 12) for ending in ("O", "N")]
    rows = [(smiles, text, text) for smiles, text in CAPTIONS.items()]
    write_table(folder / "captions.csv", ("smiles", "description", "Notes"), rows)
    write_table(
        folder / "labels.csv", ("smiles", "label"), [(s, i % 2) for i, s in enumerate(rings)]
    )
    peaks = [(smiles, "31.02,45.03", "1,5") for smiles in CAPTIONS]
    write_table(folder / "spectra.tsv", ("smiles", "mzs", "intensities"), peaks)
    (folder / "unknowns.mgf").write_text("BEGIN IONS\nFORMULA=C2H6O\n31.02 1\nEND IONS\n")
    # Balanced questions need held-out molecules whose counts differ.
    halides = [f"{'C(F)' * count}{ring}" for count in (1, 2) for ring in rings]
    (folder / "molecules.smi").write_text("\n".join([*CAPTIONS, *halides]))
    (folder / "ring_count.py").write_text(blocks(CHECKOUT / "docs" / "adding-a-task.md")[0][1])
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for kind, name in (("recognition", "questions"), ("edits", "edits"), ("descriptions",) * 2):
            main(["synthesize", kind, "molecules.smi", "-o", f"{name}.jsonl"])
            if kind != "descriptions":
                write_lines(
                    folder / "hub" / kind / "test.jsonl", read_lines(folder / f"{name}.jsonl")
                )
        write_lines(folder / "hub/generation/test.jsonl", read_lines(folder / "descriptions.jsonl"))
        given = ("data=chebi20", "data.path=captions.csv", "output_dir=RUN", "logger=csv")
        molglot.train(*SMALL, *given, "trainer.max_steps=1", "decoding.max_new_tokens=2")
    return folder


def toy_file(node):
    return FILES.get(node["source"]["_target_"].split(".")[-1], "captions.csv")


def shrunk(command, arguments, output):
    """A sweep's first job, at toy size."""
    arguments = [each if "[" in each else each.split(",")[0] for each in arguments]
    invocation = compose(command, [each for each in arguments if each != "-m"])
    config = invocation.config
    if config.get("resume"):
        return arguments
    kept = [each for each in arguments if not REPLACED.match(each)]
    kept += ["logger=csv", f"output_dir={output}", "decoding.max_new_tokens=2"]
    benchmark = config["benchmark"]
    if invocation.choices["benchmark"] not in ("own", "none"):
        kept += [f"benchmark.path={toy_file(benchmark) if 'source' in benchmark else 'hub'}"]
        kept += ["benchmark.split=test"] * (command == "train")
    if "fcd" in benchmark:
        kept += ["benchmark.fcd=false"]
    if command == "train":
        data = config["data"]["make"]
        if "downstreams" in data:
            kept += ["data.descriptions=descriptions.jsonl"]
            data = data["downstreams"][data["downstream"]]
        return [*kept, *SMALL, f"data.path={toy_file(data)}", "trainer.max_steps=2"]
    if config["predictions"]:
        names = (*benchmark.get("_parts", ()), invocation.choices["benchmark"])
        saved = write_lines(
            output / "saved.jsonl", [{"id": f"{n}/0", "output": "?"} for n in names]
        )
        return [*kept, f"predictions={saved}"]
    if config["run"]:
        return [*kept, "run=RUN"]
    if invocation.choices["model"] == "api":
        return [*kept, "model=api", "model.name_or_path=any", f"requests={output}/batch.jsonl"]
    if invocation.choices["model"] == "nearest_neighbour":
        return [*kept, "model=nearest_neighbour", "benchmark.split=test"]
    return [*kept, *SMALL]


@pytest.mark.parametrize("line", commands())
def test_a_documented_command_runs(line, folder, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr("sys.argv", ["molglot"])
    command, *arguments = shlex.split(line, comments=True)
    if command in ("train", "evaluate"):
        arguments = shrunk(command, arguments, tmp_path)
    elif command == "predict" and "unknowns.mgf" in arguments:
        given = ("data=massspecgym", "data.path=spectra.tsv", "trainer.max_steps=1")
        arguments[0] = str(molglot.train(*SMALL, *BARE, *given, f"output_dir={tmp_path}"))
    elif command != "predict":
        place = arguments.index("-o")
        given = ["RUN"] if command != "synthesize" else [arguments[0], "molecules.smi"]
        arguments = [*given, "-o", str(tmp_path / arguments[place + 1].split("/")[-1])]
    main([command, *arguments])
    assert capsys.readouterr().out
    assert command == "predict" or "resume=RUN" in arguments or list(tmp_path.iterdir())


def test_the_python_example_runs(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder)
    exec(blocks(CHECKOUT / "docs" / "api.md")[0][1])
    assert "'chance':" in capsys.readouterr().out


def test_the_api_page_lists_the_public_names():
    listed = re.findall(r"^\| `(\w+)", (CHECKOUT / "docs" / "api.md").read_text(), re.M)
    assert sorted(listed) == sorted(molglot.__all__)


@cache
def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", page.read_text(encoding="utf-8"))
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
