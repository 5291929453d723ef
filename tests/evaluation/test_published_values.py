import pytest
from stock_models import FLAN
from toys import values, write_table

import molglot


def scored(benchmark, *overrides, folder):
    overrides = (f"benchmark={benchmark}", f"output_dir={folder}", "logger=csv", *overrides)
    return molglot.evaluate(*overrides)[benchmark]


def test_molt5s_captions(reference_data, tmp_path, monkeypatch):
    monkeypatch.setattr("nltk.data.path", [str(reference_data / "nltk_data")])
    result = scored(
        "captioning",
        f"predictions={reference_data}/molt5-predictions/molt5-base-smiles2caption.txt",
        f"benchmark.vocabulary={reference_data}/scibert/vocab.txt",
        folder=tmp_path,
    )
    bleu = {"bleu2": 0.5508, "bleu4": 0.4644, "meteor": 0.5745}
    rouge = {"rouge1": 0.6339, "rouge2": 0.4847, "rougeL": 0.5768}
    assert values(result) == pytest.approx(bleu | rouge, abs=0.001)
    assert result["metrics"]["rouge2"]["chance"] == pytest.approx(0.16, abs=0.01)
    assert result["provenance"]["data"]["published"] == "ChEBI-20 test"


def test_molt5s_molecules(reference_data, tmp_path):
    file = reference_data / "molt5-predictions" / "molt5-base-caption2smiles.txt"
    found = values(scored("text_to_molecule", f"predictions={file}", folder=tmp_path))
    rates = {"bleu": 0.7833, "exact_match": 0.0818, "validity": 0.7864}
    rates |= {"maccs": 0.7881, "rdk": 0.6599, "morgan": 0.6020}
    assert {name: found[name] for name in rates} == pytest.approx(rates, abs=0.001)
    assert (found["levenshtein"], found["fcd"]) == pytest.approx((24.846, 8.14), abs=0.05)


@pytest.mark.parametrize("batch_size", [3, 64])
def test_flan_t5_on_amore(chebi_test, tmp_path, batch_size):
    short = [[each] for each in chebi_test if len(each) <= 60 and not {"/", "\\"} & set(each)]
    file = write_table(tmp_path / "short.csv", ["smiles"], short[:100])
    result = scored(
        "amore",
        *("model=seq2seq", f"model.name_or_path={FLAN}", f"benchmark.path={file}"),
        *("benchmark.rewrites=[canonical,hydrogen,kekule]", f"decoding.batch_size={batch_size}"),
        folder=tmp_path,
    )
    wanted = {
        "canonical": (0.55, 0.73, 0.636),
        "hydrogen": (0.10, 0.28, 0.187),
        "kekule": (0.81, 0.92, 0.863),
    }
    for kind, figures in wanted.items():
        found = [values(result)[f"{kind}/{name}"] for name in ("acc1", "acc5", "mrr")]
        assert found == pytest.approx(figures, abs=0.02)


def test_the_published_rewrites_stand_in_and_their_corrupt_rows_are_counted(
    reference_data, tmp_path
):
    library = tmp_path / "library.txt"
    lines = (reference_data / "chebi20-small" / "train.txt").read_text().splitlines(keepends=True)
    library.write_text("".join(lines[:20]))
    result = scored(
        "captioning_robustness",
        *("model=nearest_neighbour", f"model.library={library}", "benchmark.rewrites=[cycles]"),
        f"benchmark.path={reference_data}/chebi20-small/test.txt",
        f"benchmark.rewritten={reference_data}/augmented",
        folder=tmp_path,
    )
    assert result["n"] == 3_300 - 6
    assert values(result)["cycles/unchanged"] == pytest.approx(0.36, abs=0.01)
