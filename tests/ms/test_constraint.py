import pytest
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from molglot.chem.formula import formula_of
from molglot.chem.notation import render, to_smiles
from molglot.chem.parsing import canonical, parse, try_parse
from molglot.models.local.codec import Codec
from molglot.models.local.constraint import FormulaConstraint, keep_formula
from molglot.models.local.decoder import Decoder
from molglot.models.local.spec import LocalModel
from molglot.models.local.vocabulary import atom_level_tokenizer
from molglot.models.protocols import Decoding
from molglot.records import Request
from molglot.tasks.ms_answers import read_answer

MOLECULES = [
    "CC(C)(C)N",
    "N[C@@H](Cc1ccc(O)cc1)C(=O)O",
    "Cn1c(=O)c2c(ncn2C)n(C)c1=O",
    "O=[N+]([O-])c1ccccc1Cl",
    "NS(=O)(=O)c1ccc(Br)cc1",
    "C/C=C\\C(=O)OCC#N",
    "COP(=O)(O)OC",
    "FC(F)(F)C1CCNCC1",
]
SMALL = ["CCCCO", "CC(N)CCl", "CCSC"]
FRAMES = [
    "{}",
    "<think>DBE: 4. 1 < 2 > 0.</think> {}",
    "<think>It is </th small.</think>\n\n<answer>{}</answer>",
    "<answer>{}</answer>",
]
END = 1


def tokenizer_for(kind, notation):
    molecules = [render(smiles, notation) for smiles in MOLECULES]
    texts = [frame.format(molecule) for frame in FRAMES for molecule in molecules]
    if kind == "atoms":
        return atom_level_tokenizer(texts)
    # Pieces cut across atoms and tags. One kind marks spaces as T5 does, the other as GPT-2.
    backend = Tokenizer(models.BPE())
    if kind == "metaspace":
        backend.pre_tokenizer, backend.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    else:
        backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
        backend.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(vocab_size=110, special_tokens=["<pad>", "</s>"])
    backend.train_from_iterator(texts, trainer)
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, pad_token="<pad>", eos_token="</s>"
    )


def request_for(smiles, notation="smiles", **fields):
    formula = str(formula_of(parse(smiles)))
    return Request(smiles, formula, formula=formula, notation=notation, **fields)


def formula_written(output, notation):
    candidates = read_answer([output], notation).candidates
    molecule = try_parse(to_smiles(candidates[0], notation)) if candidates else None
    return molecule and str(formula_of(molecule))


def permits(tokenizer, request, text, prompt="", limit=512):
    """Whether each of the text's tokens, and then the end, is left unmasked."""
    ids = [0, *tokenizer(prompt, add_special_tokens=False)["input_ids"]]
    constraint = FormulaConstraint(tokenizer, [request], len(ids), [END], limit)
    for token in [*tokenizer(text, add_special_tokens=False)["input_ids"], END]:
        if constraint(torch.tensor([ids]), torch.zeros(1, len(tokenizer)))[0, token] != 0:
            return False
        ids.append(token)
    return True


def random_outputs(tokenizer, requests, opening="", limit=400):
    """Greedy decoding of random logits, after an opening."""
    generator = torch.Generator().manual_seed(0)
    constraint = FormulaConstraint(tokenizer, requests, 1, [END], limit)
    forced = tokenizer(opening, add_special_tokens=False)["input_ids"]
    ids = torch.zeros(len(requests), 1, dtype=torch.long)
    while ids.shape[1] <= limit and not (ids == END).any(dim=1).all():
        logits = torch.randn(len(requests), len(tokenizer), generator=generator)
        if forced:
            logits[:, forced.pop(0)] = 100
        ids = torch.cat([ids, constraint(ids, logits).argmax(dim=1, keepdim=True)], dim=1)
    return tokenizer.backend_tokenizer.decode_batch(ids.tolist())


def untrained_answers(kind, requests, **options):
    tokenizer = atom_level_tokenizer(MOLECULES)
    torch.manual_seed(0)
    shared = {"vocab_size": len(tokenizer), "eos_token_id": END, "pad_token_id": 0}
    if kind == "causal":
        config = transformers.GPT2Config(n_embd=16, n_layer=1, n_head=2, **shared)
        network = transformers.GPT2LMHeadModel(config)
    else:
        sizes = {"d_model": 16, "d_ff": 16, "d_kv": 8, "num_heads": 2, "num_layers": 1}
        config = transformers.T5Config(decoder_start_token_id=0, **sizes, **shared)
        network = transformers.T5ForConditionalGeneration(config)
    codec = Codec(LocalModel(kind, "unused"), tokenizer, config)
    decoding = Decoding(constrain=True, max_new_tokens=100, **options)
    return {each.id: each for each in Decoder(network.eval(), codec, decoding).generate(requests)}


@pytest.mark.parametrize("notation", ["smiles", "selfies"])
@pytest.mark.parametrize("kind", ["atoms", "metaspace", "bytes"])
def test_every_target_is_permitted(kind, notation):
    tokenizer = tokenizer_for(kind, notation)
    for smiles, frame in zip(MOLECULES, FRAMES * 2, strict=True):
        target = frame.format(render(smiles, notation))
        assert permits(tokenizer, request_for(smiles, notation), target), target


@pytest.mark.parametrize("kind", ["atoms", "bytes"])
@pytest.mark.parametrize(
    "text",
    [
        "CCCN",
        "CCCCO",
        "CC=CCN",
        "CCCCN is it",
        "It is CCCCN",
        "     CCCCN",
        "<think>CCCCN",
        "<think>1</think> CCCN",
        "<think>1</think><think>2</think> CCCCN",
        "<answer>CCCCN",
        "<answer>CCCN</answer>",
        "CCCCN</answer>",
    ],
)
def test_other_text_is_masked(kind, text):
    tokenizer, request = tokenizer_for(kind, "smiles"), request_for("CCCCN")
    assert permits(tokenizer, request, "CCCCN")
    assert not permits(tokenizer, request, text)


def test_reasoning_that_the_chat_template_opened_is_free():
    tokenizer, request = tokenizer_for("bytes", "smiles"), request_for("CCCCN")
    assert permits(tokenizer, request, "It is small.</think> CCCCN", prompt="C4 <think>\n")
    assert not permits(tokenizer, request, "It is small.</think> CCCCN", prompt="C4\n")


@pytest.mark.parametrize("notation", ["smiles", "selfies"])
@pytest.mark.parametrize("kind", ["atoms", "metaspace", "bytes"])
def test_random_logits_mostly_write_the_formula(kind, notation):
    requests = [request_for(smiles, notation) for smiles in MOLECULES * 3]
    outputs = random_outputs(tokenizer_for(kind, notation), requests, "<answer>")
    written = [formula_written(output, notation) for output in outputs]
    exact = sum(each == request.formula for each, request in zip(written, requests, strict=True))
    assert exact / len(requests) >= 0.75
    assert len(set(outputs)) > len(requests) / 2


def test_endless_reasoning_is_closed_in_time_to_answer():
    requests = [request_for("CCCCN")] * 4
    outputs = random_outputs(tokenizer_for("atoms", "smiles"), requests, "<think>", limit=90)
    assert all(output.startswith("<think>") and "</think>" in output for output in outputs)
    assert [formula_written(output, "smiles") for output in outputs] == ["C4H11N"] * 4


def test_requests_with_no_writable_formula_are_left_free(caplog):
    tokenizer = tokenizer_for("atoms", "smiles")
    requests = [Request("0", ""), Request("1", "", formula="C10H10Fe"), request_for("CCO")]
    constraint = FormulaConstraint(tokenizer, requests, 1, [END], 50)
    # Two rows a request, and spare rows in the head, as T5 has.
    masked = constraint(torch.zeros(6, 1, dtype=torch.long), torch.zeros(6, len(tokenizer) + 28))
    assert masked.isfinite().all(dim=1).tolist() == [True] * 4 + [False] * 2
    assert "C10H10Fe" in caplog.text


@pytest.mark.parametrize("kind", ["seq2seq", "causal"])
@pytest.mark.parametrize(
    ("candidates", "options"),
    [(1, {"beams": 1}), (5, {"beams": 5}), (5, {"beams": 1, "temperature": 1.0, "top_p": 0.9})],
    ids=["greedy", "beams", "sampling"],
)
def test_an_untrained_network_returns_distinct_exact_candidates(kind, candidates, options):
    requests = [request_for(each, candidates=candidates) for each in SMALL]
    completions = untrained_answers(kind, requests, **options)
    for request in requests:
        outputs = completions[request.id].outputs
        assert {formula_written(output, "smiles") for output in outputs} == {request.formula}
        molecules = [parse(read_answer([each], "smiles").candidates[0]) for each in outputs]
        assert len(set(map(canonical, molecules))) == len(outputs) <= candidates


@pytest.mark.parametrize("beams", [1, 4])
def test_checking_only_the_likeliest_tokens_changes_no_answer(monkeypatch, beams):
    requests = [request_for(each, candidates=beams) for each in SMALL]
    quick = untrained_answers("causal", requests, beams=beams)
    monkeypatch.setattr("molglot.models.local.constraint._TRIES_A_BEAM", 0)
    assert quick == untrained_answers("causal", requests, beams=beams)
    assert all(each.outputs for each in quick.values())


def test_candidates_are_filtered_and_deduplicated_in_order():
    outputs = ["CC=O", "", "C(C", "<think>CCO</think> COC", "OCC", "CCO", "<answer>COC</answer>"]
    assert keep_formula(outputs, request_for("CCO")) == ("<think>CCO</think> COC", "OCC")
    selfies = ["[C][=C][O]", "CCO", "[C][C][O]", "[O][C][C]"]
    assert keep_formula(selfies, request_for("CCO", "selfies")) == ("[C][C][O]",)
