import random

import pytest
import transformers
from stock_models import FLAN

from molglot.chem.notation import encodable, render
from molglot.chem.parsing import tidy
from molglot.models.local.vocabulary import atom_level_tokenizer, lossless


@pytest.fixture(scope="module")
def flan():
    return transformers.AutoTokenizer.from_pretrained(FLAN)


@pytest.fixture(scope="module")
def extended(flan, tmp_path_factory):
    """As a later program loads it."""
    folder = tmp_path_factory.mktemp("tokenizer")
    lossless(flan, "α²").save_pretrained(folder)
    return transformers.AutoTokenizer.from_pretrained(folder)


def round_trip(tokenizer, texts):
    return tokenizer.batch_decode(tokenizer(texts)["input_ids"], skip_special_tokens=True)


def test_what_t5_loses_comes_back_with_no_space_added(flan, extended):
    texts = ["C/C=C\\C", "<count>2</count>", "a^b {c} ~d `e`", "α-D-glucose, 5 m²"]
    assert not set(round_trip(flan, texts)) & set(texts)
    assert round_trip(extended, texts) == texts


def test_old_text_keeps_its_ids(flan, extended):
    text = "The molecule is CC(=O)[O-], a 2,3-diol."
    assert extended(text)["input_ids"] == flan(text)["input_ids"]


def test_every_chebi_test_molecule_survives_in_both_notations(flan, extended, chebi_test):
    smiles = [tidy(each) for each in chebi_test]
    assert sum(a != b for a, b in zip(smiles, round_trip(flan, smiles), strict=True)) == 484
    texts = chebi_test + smiles + [render(each, "selfies") for each in encodable(smiles)]
    assert len(texts) > 3 * 3_290
    for tokenizer in (extended, atom_level_tokenizer(texts[::50])):
        assert round_trip(tokenizer, texts) == texts


def test_the_tiny_models_tokens_are_atoms():
    tokenizer = atom_level_tokenizer(["C[C@H](Cl)Br"])
    assert tokenizer.tokenize("C[C@H](Cl)Br") == ["C", "[C@H]", "(", "Cl", ")", "Br"]


def test_any_text_survives_the_tiny_models_tokenizer():
    generator = random.Random(0)
    texts = ["".join(generator.choices("Cc1[]@ \n\té→😀<>", k=20)) for _ in range(200)]
    assert round_trip(atom_level_tokenizer([]), texts) == texts
