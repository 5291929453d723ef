"""The fast paths against a plain padded batch through transformers' own loss."""

import pytest
import torch
from toys import BARE, SMALL, curve

import molglot
from molglot.cli.building import build
from molglot.cli.configs import compose
from molglot.models.local.batches import padded
from molglot.training.job import Job
from molglot.training.micro_batches import micro_batches
from molglot.training.module import FineTuning


def plain_loss(network, step, invariance):
    prompts, targets = (
        [getattr(pair, side) for pair in step.pairs] for side in ("prompt", "target")
    )
    if network.config.is_encoder_decoder:
        inputs, labels = prompts, targets
    else:
        inputs = [pair.prompt + pair.target for pair in step.pairs]
        labels = [[-100] * len(pair.prompt) + pair.target for pair in step.pairs]
    ids, mask = padded(inputs, 0, "cpu")
    loss = network(input_ids=ids, attention_mask=mask, labels=padded(labels, -100, "cpu")[0]).loss
    if step.views:
        encoder = network.get_encoder() if network.config.is_encoder_decoder else network.base_model
        states = [encoder(input_ids=torch.tensor([ids])).last_hidden_state for ids in step.views]
        vectors = torch.cat([each.mean(dim=1) for each in states])
        loss = loss + invariance.weight * invariance.loss(vectors)
    return loss


@pytest.mark.parametrize(
    ("name", "overrides"),
    [
        ("molt5_like", ("data.direction=both",)),
        ("molt5_like", ("batch_size=4", "trainer.accumulate_grad_batches=3", "adapter=none")),
        ("molt5_like", ("invariance.weight=0.5", "gradient_checkpointing=true")),
        ("chat_like", ("invariance.weight=0.5",)),
        ("gpt2_like", ()),
    ],
)
def test_loss_and_gradients_are_a_plain_batchs(
    stock, captions, tmp_path, monkeypatch, name, overrides
):
    arguments = (
        *(*stock(name), *BARE, "data=chebi20", f"data.path={captions}", "model.dropout=0"),
        *("batch_size=12", "token_budget=100", "trainer.max_steps=3", *overrides),
    )
    seen = {}

    def record(module, optimizer):
        """At the last step, when LoRA's second matrices are no longer zero."""
        trained = {name: each for name, each in module.named_parameters() if each.requires_grad}
        seen["weights"] = {name: each.detach().clone() for name, each in trained.items()}
        seen["gradients"] = {name: each.grad.clone() for name, each in trained.items()}

    monkeypatch.setattr(FineTuning, "on_before_optimizer_step", record)
    run = molglot.train(*arguments, "trainer.log_every_n_steps=1", f"output_dir={tmp_path}")
    monkeypatch.setattr("molglot.training.job.speed_up", lambda network: None)
    recipe = build(compose("train", arguments).config["make"])
    plain = Job(recipe)
    plain.module.load_state_dict(seen["weights"], strict=False)
    step = plain.steps[2]
    loss = plain_loss(plain.module.passes.network, step, recipe.invariance)
    loss.backward()
    assert len(step.pairs) == 12
    assert curve(run, "train/loss")[3] == pytest.approx(loss.item(), rel=1e-4)
    for key, gradient in seen["gradients"].items():
        wanted = plain.module.get_parameter(key).grad
        assert wanted.any()
        assert (gradient - wanted).norm() <= 1e-3 * wanted.norm(), key


def test_the_quick_operations_are_those_that_training_runs(stock, captions, tmp_path):
    given = ("data=chebi20", f"data.path={captions}", f"output_dir={tmp_path}")
    with torch.profiler.profile() as profile:
        molglot.train(*stock("molt5_like"), *BARE, *given, "trainer.max_steps=1")
    used = {event.key for event in profile.key_averages()}
    assert {"aten::gelu", "aten::addmm_", "aten::index_add_"} <= used
    assert "aten::tanh" not in used


def test_micro_batches_hold_each_example_once_within_the_budget():
    lengths = [
        tuple(each)
        for each in torch.randint(1, 200, (64, 2), generator=torch.manual_seed(0)).tolist()
    ]
    groups = micro_batches(lengths, 1_000)
    assert sorted(index for group in groups for index in group) == list(range(64))
    for group in groups:
        assert len(group) * sum(max(lengths[i][side] for i in group) for side in (0, 1)) <= 1_000


def test_a_loss_that_is_not_finite_stops_the_run_with_its_cause(captions, tmp_path):
    given = ("data=chebi20", f"data.path={captions}", f"output_dir={tmp_path}")
    with pytest.raises(molglot.MolglotError, match="not finite at step"):
        molglot.train(*SMALL, *BARE, *given, "optimizer.learning_rate=1e36")
