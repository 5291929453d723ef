import json
import shutil
import signal
import subprocess
import time
from dataclasses import replace

import pytest
import torch
import transformers
from peft import PeftModel
from toys import BARE, CAPTIONS, SMALL, command_line, curve, values, weights, write_table

import molglot
from molglot.cli.main import main
from molglot.models.local.loading import load
from molglot.models.runs import Run
from molglot.training.module import FineTuning
from molglot.training.validation import Validation

FEW = dict(list(CAPTIONS.items())[:8])


@pytest.fixture(scope="module")
def few(tmp_path_factory):
    """Every split is the same eight molecules, to be learnt by heart."""
    folder = tmp_path_factory.mktemp("few")
    for split in ("train", "validation", "test"):
        write_table(folder / f"{split}.csv", ("smiles", "description"), FEW.items())
    return "data=chebi20", f"data.path={folder}", "batch_size=8", "logger=csv"


@pytest.fixture(scope="module")
def adapted(few, stock, tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapted")
    settings = ("data.direction=text_to_molecule", "trainer.max_steps=150", "model.dropout=0")
    quick = ("optimizer.learning_rate=0.01", "model.beams=1")
    return molglot.train(
        *stock("molt5_like"), *few, *BARE, *settings, *quick, f"output_dir={folder}"
    )


@pytest.mark.parametrize("notation", ["smiles", "selfies"])
def test_a_tiny_model_memorises_a_small_set_in_both_directions(few, tmp_path, notation):
    settings = ("data.direction=both", "trainer.max_steps=250", "optimizer.learning_rate=0.01")
    run = molglot.train(*SMALL, *few, *settings, f"notation={notation}", f"output_dir={tmp_path}")
    closing = json.loads((run / "text_to_molecule" / "metrics.json").read_text())
    assert values(closing)["exact_match"] == 1
    assert any("8 of 8 examples share an InChIKey" in note for note in closing["notes"])
    assert molglot.predict(run, list(FEW)) == list(FEW.values())
    assert molglot.predict(run, FEW["CO"], task="text_to_molecule") == ["CO"]
    assert curve(run, "validation/captioning/rouge2")[250] == 1


def test_an_adapter_learns_a_new_token_and_plain_peft_and_an_export_keep_it(adapted, tmp_path):
    smiles = "C/C=C\\F"
    assert molglot.predict(adapted, [FEW[smiles]]) == [smiles]
    main(["export", str(adapted), "-o", str(tmp_path / "merged")])
    stock = transformers.AutoModelForSeq2SeqLM.from_pretrained(Run.open(adapted).model.name_or_path)
    loaded = {
        adapted / "adapter": PeftModel.from_pretrained(stock, adapted / "adapter"),
        tmp_path / "merged": transformers.AutoModelForSeq2SeqLM.from_pretrained(
            tmp_path / "merged"
        ),
    }
    for folder, network in loaded.items():
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        inputs = tokenizer(f"Write the SMILES of this molecule: {FEW[smiles]}", return_tensors="pt")
        ids = network.generate(**inputs, max_new_tokens=20)[0]
        assert tokenizer.decode(ids, skip_special_tokens=True) == smiles


@pytest.mark.parametrize("adapter", ["lora", "none"])
@pytest.mark.parametrize("new_characters", [1, 40])
def test_adding_tokens_leaves_the_old_logits_alone(stock, tmp_path, adapter, new_characters):
    """Forty are more than T5's spare rows."""
    rare = "".join(chr(0x4E00 + offset) for offset in range(new_characters))
    file = write_table(tmp_path / "rare.csv", ("smiles", "caption"), [(each, rare) for each in FEW])
    given = (
        "data=chebi20",
        f"data.path={file}",
        f"adapter={adapter}",
        f"output_dir={tmp_path}/run",
    )
    still = ("trainer.max_steps=1", "optimizer.learning_rate=0")
    run = Run.open(molglot.train(*stock("molt5_like"), *BARE, *given, *still))
    main(["export", str(run.folder), "-o", str(tmp_path / "merged")])
    kind = transformers.AutoModelForSeq2SeqLM
    before, *after = (
        network(input_ids=torch.tensor([[5, 6, 1]]), labels=torch.tensor([[7, 1]])).logits[
            ..., :32_100
        ]
        for network in (
            kind.from_pretrained(run.model.name_or_path),
            load(run.trained_model())[0],
            kind.from_pretrained(tmp_path / "merged"),
        )
    )
    for logits in after:
        torch.testing.assert_close(logits, before)


@pytest.mark.parametrize("name", ["molt5_like", "chat_like", "gpt2_like"])
def test_a_reloaded_adapter_gives_the_same_outputs(stock, few, tmp_path, monkeypatch, name):
    trained = []
    monkeypatch.setattr(
        FineTuning, "on_train_end", lambda self: trained.append(self.passes.network)
    )
    steps = ("trainer.max_steps=10", "optimizer.learning_rate=0.01", f"output_dir={tmp_path}")
    run = molglot.train(*stock(name), *few, *BARE, *steps, "data.direction=both")
    assert all(module.training for module in trained[0].modules())
    assert curve(run, "train/loss")[10] < curve(run, "train/loss")[1]
    reloaded, tokenizer = load(Run.open(run).trained_model())
    ids = torch.tensor([tokenizer("C/C=C\\C <count>")["input_ids"]])
    one, other = (each.eval()(input_ids=ids, labels=ids).logits for each in (trained[0], reloaded))
    torch.testing.assert_close(one, other, atol=1e-4, rtol=1e-4)


def test_two_steps_a_crash_and_two_more_equal_four(stock, captions, tmp_path, monkeypatch):
    settings = (*stock("molt5_like"), *BARE, "data=augmented", f"data.path={captions}")
    settings += ("data.augment=fresh", "trainer.max_steps=4", "checkpoint_every=2")
    settings += ("trainer.log_every_n_steps=1",)
    whole = molglot.train(*settings, f"output_dir={tmp_path}/whole")
    with monkeypatch.context() as patch:
        patch.setattr(
            FineTuning, "on_train_batch_start", lambda self, step, index: 1 / (3 - step.number)
        )
        with pytest.raises(ZeroDivisionError):
            molglot.train(*settings, f"output_dir={tmp_path}/broken")
    assert torch.load(tmp_path / "broken" / "last.ckpt", weights_only=True)["global_step"] == 2
    with pytest.raises(molglot.MolglotError, match="its own settings"):
        molglot.train(f"resume={tmp_path}/broken", "batch_size=2")
    resumed = molglot.train(f"resume={tmp_path}/broken")
    torch.testing.assert_close(weights(resumed), weights(whole), atol=0, rtol=0)
    assert curve(resumed, "train/loss") == curve(whole, "train/loss")


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl-c"])
def test_a_stopped_command_resumes_to_the_same_weights(captions, tmp_path, stop):
    settings = (*SMALL, *BARE, "data=chebi20", f"data.path={captions}", "model.dropout=0.1")
    settings += ("trainer.max_steps=120", "checkpoint_every=2", "batch_size=2")
    folder = tmp_path / "stopped"
    command = command_line("train", *settings, f"output_dir={folder}")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not (folder / "last.ckpt").exists():
            time.sleep(0.01)
        process.send_signal(stop)
        said = process.communicate()[1]
    assert not Run.open(folder).trained
    if stop == signal.SIGINT:
        assert said.endswith(f"Stopped. Carry on with: molglot train resume={folder}\n")
        assert (process.returncode, "Traceback" in said) == (130, False)
    whole = molglot.train(*settings, f"output_dir={tmp_path}/whole")
    resumed = molglot.train(f"resume={folder}")
    torch.testing.assert_close(weights(resumed), weights(whole), atol=0, rtol=0)


def test_early_stopping_keeps_the_best_model(few, tmp_path, monkeypatch):
    scores, states = iter([0.1, 0.5, 0.2, 0.3, 0.9]), []

    def validate(self, passes):
        states.append(passes.network.shared.weight.detach().clone())
        return next(scores), {}, []

    monkeypatch.setattr(Validation, "__call__", validate)
    settings = ("benchmark=none", "patience=2", "trainer.val_check_interval=1")
    run = molglot.train(*SMALL, *few, *settings, f"output_dir={tmp_path}")
    assert len(states) == 4
    assert torch.equal(weights(run)["shared.weight"], states[1])
    assert "from step 2 of 4" in Run.open(run).notes[-1]


def test_a_runs_folder_is_never_overwritten(adapted, few):
    with pytest.raises(molglot.MolglotError, match="already holds a run"):
        molglot.train(*SMALL, *few, f"output_dir={adapted}")


def test_a_run_of_a_newer_format_is_refused(adapted, tmp_path):
    record = json.loads((adapted / "run.json").read_text())
    (tmp_path / "run.json").write_text(json.dumps(record | {"format": 2}))
    with pytest.raises(molglot.MolglotError, match="Upgrade"):
        molglot.predict(tmp_path, ["C"])


def test_an_encoder_learns_invariance_alone(stock, captions, tmp_path):
    given = ("experiment=invariance", *stock("bert_like"), f"data.path={captions}", "logger=csv")
    run = molglot.train(*given, "trainer.max_steps=30", f"output_dir={tmp_path}")
    losses = curve(run, "train/invariance_loss")
    assert losses[30] < losses[1]
    assert (run / "adapter").is_dir()
    assert (run / "amore" / "metrics.json").is_file()


def test_scoring_a_run_records_what_was_changed_and_that_it_is_unfinished(
    adapted, captions, tmp_path
):
    run = replace(Run.open(shutil.copytree(adapted, tmp_path / "run")), trained=False)
    run.save()
    given = (
        f"run={run.folder}",
        "benchmark=captioning",
        f"benchmark.path={captions}",
        "logger=csv",
    )
    changes = ("model.max_input_tokens=4", "decoding.max_new_tokens=1", f"output_dir={tmp_path}")
    result = molglot.evaluate(*given, *changes)["captioning"]
    assert result["provenance"]["settings"]["model.max_input_tokens"] == 4
    assert any("unfinished" in note for note in result["notes"])
