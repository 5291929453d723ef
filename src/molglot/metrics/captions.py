"""BLEU, ROUGE and METEOR for captions, as MolT5's scorer computes them."""

import io
import warnings
from functools import cache, lru_cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from rapidfuzz.distance import LCSseq
from tokenizers import BertWordPieceTokenizer

from molglot.cache import data_folder
from molglot.downloads import DownloadError, download, download_from_hub
from molglot.errors import MolglotError
from molglot.metrics.bleu import bleu_counts

SCIBERT = "allenai/scibert_scivocab_uncased"
SCIBERT_SIZE = 31_090
WORDNET_URL = (
    "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/wordnet.zip"
)
MAX_WORD_PIECES = 512

_MARKERS = ("[PAD]", "[CLS]", "[SEP]")


class CaptionScorer:
    """A metric whose resource cannot be had is left out, and `notes` says why."""

    def __init__(self, vocabulary: Path | None = None) -> None:
        # NLTK takes a second to import, which other benchmarks need not pay.
        from nltk.stem.porter import PorterStemmer
        from nltk.translate.meteor_score import single_meteor_score
        from rouge_score import rouge_scorer, tokenize

        self.notes: list[str] = []
        self._meteor = single_meteor_score
        self._stemmer = SimpleNamespace(stem=cache(PorterStemmer().stem))
        self._words = lru_cache(maxsize=512)(lambda text: tokenize.tokenize(text, None))
        self._rouge = rouge_scorer.RougeScorer(
            ["rouge1", "rouge2"], tokenizer=SimpleNamespace(tokenize=self._words)
        )
        self._tokenizer = self._wordnet = None
        try:
            self._tokenizer = _word_pieces(vocabulary or _download_vocabulary())
        except DownloadError as error:
            self.notes.append(
                f"BLEU and METEOR are left out: they need SciBERT's vocabulary. {error} "
                "Give a local vocab.txt with benchmark.vocabulary=FILE."
            )
            return
        try:
            self._wordnet = SimpleNamespace(synsets=cache(_load_wordnet().synsets))
        except DownloadError as error:
            self.notes.append(
                f"METEOR is left out: it needs WordNet. {error} "
                "Point NLTK_DATA at a folder that holds corpora/wordnet.zip."
            )

    def __call__(self, reference: str, caption: str) -> dict[str, float]:
        values = {
            name: score.fmeasure for name, score in self._rouge.score(reference, caption).items()
        }
        values["rougeL"] = _common_subsequence_f1(self._words(reference), self._words(caption))
        if self._tokenizer:
            wanted, given = self._pieces(reference), self._pieces(caption)
            values |= bleu_counts("bleu", wanted, given)
            if self._wordnet:
                values["meteor"] = self._meteor(
                    wanted, given, stemmer=self._stemmer, wordnet=self._wordnet
                )
        return values

    def _pieces(self, text: str) -> tuple[str, ...]:
        assert self._tokenizer
        readable = text.encode("utf-8", "replace").decode()
        pieces = self._tokenizer.encode(readable, add_special_tokens=False).tokens
        return tuple(piece for piece in pieces[:MAX_WORD_PIECES] if piece not in _MARKERS)


def _common_subsequence_f1(wanted: list[str], given: list[str]) -> float:
    """ROUGE-L. `rouge_score` fills the same table in Python, a hundred times more slowly."""
    return 2 * LCSseq.similarity(wanted, given) / (len(wanted) + len(given) or 1)


def _download_vocabulary() -> Path:
    path = download_from_hub(SCIBERT, ["vocab.txt"], kind="model") / "vocab.txt"
    if not path.is_file():
        raise DownloadError(f"The copy of {SCIBERT} has no vocab.txt.")
    return path


def _word_pieces(vocabulary: Path) -> BertWordPieceTokenizer:
    if not vocabulary.is_file():
        raise MolglotError(f"benchmark.vocabulary: there is no file {vocabulary}.")
    tokens = vocabulary.read_text("utf-8-sig", errors="replace").removesuffix("\n").split("\n")
    if len(tokens) != SCIBERT_SIZE or not {"[UNK]", *_MARKERS} <= set(tokens):
        raise MolglotError(
            f"{vocabulary} is not SciBERT's uncased vocabulary: it has {len(tokens):,} lines, "
            f"not {SCIBERT_SIZE:,}, or lacks its special tokens. Scores would not be comparable."
        )
    return BertWordPieceTokenizer({token: i for i, token in enumerate(tokens)}, lowercase=True)


def _load_wordnet() -> Any:
    """Unpacked in memory: forked workers cannot share a file that NLTK seeks in."""
    import nltk
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

    class EnglishWordNet(WordNetCorpusReader):
        def map_wn(self, version: str = "wordnet") -> None:
            """Skip the mapping to other languages, which takes seconds and a second corpus."""

    own = data_folder() / "nltk_data"
    if str(own) not in nltk.data.path:
        nltk.data.path.append(str(own))
    for name in ("corpora/wordnet.zip/wordnet/", "corpora/wordnet/"):
        try:
            root = nltk.data.find(name)
            break
        except LookupError:
            continue
    else:
        download(WORDNET_URL, own / "corpora" / "wordnet.zip")
        root = nltk.data.find("corpora/wordnet.zip/wordnet/")
    with warnings.catch_warnings(action="ignore"):  # It warns that it will know English alone.
        reader = EnglishWordNet(root, None)
    for part, file in (("a", "adj"), ("r", "adv"), ("n", "noun"), ("v", "verb")):
        with root.join(f"data.{file}").open() as packed:
            stream = nltk.data.SeekableUnicodeStreamReader(io.BytesIO(packed.read()), "utf8")
        reader._data_file_map[part] = stream
    return reader
