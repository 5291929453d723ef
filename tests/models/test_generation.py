import pytest
import torch
import transformers
from stock_models import FLAN
from toys import CAPTIONS

from molglot.errors import MolglotError
from molglot.evaluation.predictions import generate_distinct
from molglot.models.local.batches import in_sorted_batches
from molglot.models.local.spec import LocalModel
from molglot.models.protocols import Decoding
from molglot.records import Request

REQUESTS = [
    Request(str(index), f"Translate to German: {text}" + " Indeed." * (index % 4))
    for index, text in enumerate(list(CAPTIONS.values())[:24])
]


def answers(model, requests=REQUESTS, **decoding):
    generator = model.generator(Decoding(max_new_tokens=10, **decoding))
    completions = list(generator.generate(requests))
    assert sorted(each.id for each in completions) == sorted(each.id for each in requests)
    return {each.id: each for each in completions}, generator.engine()


def local(stock, name):
    folder = stock(name)[1].split("=")[1]
    return LocalModel("seq2seq" if name == "molt5_like" else "causal", folder)


def test_the_fast_engine_is_automatic_only_where_it_is_identical():
    model = LocalModel("seq2seq", FLAN)
    fast, engine = answers(model)
    assert engine == "ctranslate2"
    assert (fast, "transformers") == answers(model, engine="transformers")
    assert len({each.text for each in fast.values()}) > 10


def test_the_fast_engine_leaves_torch_its_threads(stock):
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        answers(local(stock, "molt5_like"), REQUESTS[:2], engine="ctranslate2")
        assert torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(before)


def test_beams_use_the_fast_engine_only_on_request(stock):
    model = local(stock, "molt5_like")
    assert answers(model, beams=2)[1] == "transformers"
    assert answers(model, beams=2, engine="ctranslate2")[1] == "ctranslate2"
    with pytest.raises(MolglotError, match="engine=ctranslate2"):
        answers(model, precision="int8")


@pytest.mark.parametrize("beams", [1, 3])
def test_answers_are_those_of_plain_transformers_one_at_a_time(stock, beams):
    model = local(stock, "molt5_like")
    tokenizer = transformers.AutoTokenizer.from_pretrained(model.name_or_path)
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(model.name_or_path)
    ours, _ = answers(model, REQUESTS[:6], beams=beams)
    for request in REQUESTS[:6]:
        inputs = tokenizer(request.prompt, return_tensors="pt")
        ids = network.generate(**inputs, num_beams=beams, max_new_tokens=10)[0]
        assert ours[request.id].text == tokenizer.decode(ids, skip_special_tokens=True).strip()


@pytest.mark.parametrize("name", ["chat_like", "gpt2_like"])
def test_padding_does_not_change_a_decoders_answers(stock, name):
    model = local(stock, name)
    assert answers(model, REQUESTS[:6]) == answers(model, REQUESTS[:6], batch_size=1)


def test_two_devices_give_one_devices_answers(stock):
    model = local(stock, "molt5_like")
    assert answers(model, REQUESTS[:7], devices=2) == answers(model, REQUESTS[:7])


def test_identical_requests_are_asked_once(stock):
    asked = []
    generator = local(stock, "molt5_like").generator(Decoding(max_new_tokens=2))
    requests = [Request(name, prompt) for name, prompt in zip("abc", ("C", "N", "C"), strict=True)]
    given = generate_distinct(lambda each: asked.extend(each) or generator.generate(each), requests)
    assert sorted(each.id for each in given) == ["a", "b", "c"]
    assert len(asked) == 2


def test_running_out_of_memory_halves_the_batch_and_goes_on():
    def work(batch, room=3):
        if len(batch) > room:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return batch

    done = [batch for batch, _ in in_sorted_batches([5] * 11, 8, work)]
    assert done == [[0, 1], [2, 3], [4, 5], [6, 7], [8, 9], [10]]
    with pytest.raises(MolglotError, match="single input"):
        list(in_sorted_batches([5] * 11, 8, lambda batch: work(batch, room=0)))


def test_the_wrong_kind_of_model_is_named(stock):
    with pytest.raises(MolglotError, match="use model=seq2seq"):
        answers(LocalModel("causal", local(stock, "molt5_like").name_or_path))
