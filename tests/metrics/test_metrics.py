import random
import tracemalloc

import numpy as np
import pytest
from nltk.translate.bleu_score import corpus_bleu as nltk_bleu
from rouge_score.rouge_scorer import RougeScorer
from scipy.stats import mannwhitneyu

from molglot.metrics.bleu import bleu_counts, corpus_bleu
from molglot.metrics.bootstrap import Resampled
from molglot.metrics.captions import CaptionScorer
from molglot.metrics.classification import roc_auc
from molglot.metrics.retrieval import rank_matches


@pytest.mark.parametrize("seed", range(5))
def test_bleu_is_nltks_with_empty_and_short_answers(seed):
    generator = random.Random(seed)
    references, answers = (
        ["".join(generator.choices("CNO", k=generator.randrange(least, 30))) for _ in range(40)]
        for least in (1, 0)
    )
    sums = Resampled(
        [bleu_counts("b", *pair) for pair in zip(references, answers, strict=True)]
    ).sums
    for order in (2, 4):
        wanted = nltk_bleu([[each] for each in references], answers, [1 / order] * order)
        assert corpus_bleu("b", sums, order).value == pytest.approx(wanted)


def test_rouge_is_rouge_scores():
    generator = random.Random(0)
    words = ["an", "Acid", "acids", "2-amino", "(R)", "of", ","]
    ours, theirs = CaptionScorer(), RougeScorer(["rouge1", "rouge2", "rougeL"])
    for _ in range(100):
        pair = [" ".join(generator.choices(words, k=generator.randrange(12))) for _ in range(2)]
        wanted = {name: each.fmeasure for name, each in theirs.score(*pair).items()}
        assert ours(*pair) == pytest.approx(wanted)


def test_meteor_credits_a_synonym(reference_data, monkeypatch):
    monkeypatch.setattr("nltk.data.path", [str(reference_data / "nltk_data")])
    score = CaptionScorer(reference_data / "scibert" / "vocab.txt")
    assert (
        score("a big ring", "a great ring")["meteor"] > score("a big ring", "a red ring")["meteor"]
    )


def test_meteor_is_left_out_with_a_note_when_wordnet_cannot_be_had(reference_data, monkeypatch):
    monkeypatch.setattr("nltk.data.path", [])
    score = CaptionScorer(reference_data / "scibert" / "vocab.txt")
    assert "meteor" not in score("a ring", "a ring")
    assert "WordNet" in score.notes[0]


def test_intervals_cover_the_truth_about_95_times_in_100():
    generator = np.random.default_rng(0)
    samples = [[{"x": float(x)} for x in generator.random(150) < 0.3] for _ in range(120)]
    intervals = [Resampled(sample).mean("x").interval for sample in samples]
    assert 108 <= sum(low <= 0.3 <= high for low, high in intervals) <= 119


def test_copies_within_a_cluster_do_not_narrow_an_interval():
    rows = [{"x": float(index % 3)} for index in range(30)]
    clustered = Resampled(rows * 10, list(range(30)) * 10).mean("x").interval
    assert clustered == pytest.approx(Resampled(rows).mean("x").interval)


def test_a_difference_on_shared_examples_is_paired():
    scores = np.random.default_rng(0).random(50)
    before, after = (Resampled([{"x": x + shift} for x in scores]).mean("x") for shift in (0.01, 0))
    assert (before - after).interval == pytest.approx((0.01, 0.01))


def test_roc_auc_with_ties():
    generator = np.random.default_rng(0)
    labels, scores = generator.random(80) < 0.4, generator.integers(5, size=80) / 4
    wins = mannwhitneyu(scores[labels], scores[~labels]).statistic
    wanted = wins / labels.sum() / (~labels).sum()
    assert roc_auc(labels.tolist(), scores.tolist()).value == pytest.approx(wanted)


def test_ranks_equal_a_brute_force_search_far_from_the_origin(monkeypatch):
    monkeypatch.setattr("molglot.metrics.retrieval._DISTANCES_AT_ONCE", 700)
    queries, corpus = (1_000 + np.random.default_rng(0).random((2, 100, 8))).astype(np.float32)
    distances = np.linalg.norm(queries[:, None].astype(float) - corpus[None], axis=2)
    ranks, nearest = rank_matches(queries, corpus)
    assert (ranks == (distances <= distances.diagonal()[:, None]).sum(axis=1)).all()
    np.fill_diagonal(distances, np.inf)
    assert (nearest == distances.argmin(axis=1)).all()


def test_a_tie_counts_against_the_model():
    same = np.full((7, 16), 0.1, np.float32)
    assert rank_matches(same, same)[0].tolist() == [7] * 7


def test_ranking_never_holds_every_distance():
    vectors = np.random.default_rng(0).random((20_000, 4), np.float32)
    tracemalloc.start()
    ranks, _ = rank_matches(vectors, vectors)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (ranks == 1).all()
    assert peak < 20_000**2 * 8 / 6
