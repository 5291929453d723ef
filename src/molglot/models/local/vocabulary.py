"""Tokenizers that lose nothing: a new atom-level one, or a stock one with what it lacks."""

import json
import re
import string
from collections import Counter
from collections.abc import Iterable
from typing import Any

from tokenizers import Tokenizer, decoders, models, processors
from transformers import PreTrainedTokenizerFast

MAX_WORDS = 1500

_ASCII = string.digits + string.ascii_letters + string.punctuation
_ATOM_OR_TAG = re.compile(r"\[(?![\d, ]*\])[^\[\]\s,]{1,14}\]|</?[a-z_]{4,14}>")
# A word with no letter beyond these could be a piece of a SMILES.
_WORD = re.compile(r" ?\b(?![cnospb]+\b|[BCNOSPFI][cnospblr]*\b)[A-Z]?[a-z]{2,}\b")


def atom_level_tokenizer(texts: Iterable[str]) -> Any:
    """One token for each atom, SELFIES symbol, tag or common word. Bytes spell the rest."""
    atoms: set[str] = {"Cl", "Br", " ", *_ASCII}
    words: Counter[str] = Counter()
    for text in texts:
        atoms.update(_ATOM_OR_TAG.findall(text))
        words.update(_WORD.findall(_ATOM_OR_TAG.sub("|", text)))
    common = sorted(
        (word for word in words if words[word] > 2), key=lambda word: (-words[word], word)
    )
    fallback = [
        (piece, -100.0)
        for piece in ("<pad>", "</s>", "<unk>", *(f"<0x{b:02X}>" for b in range(256)))
    ]
    pieces = [(piece, -1.0) for piece in dict.fromkeys([*sorted(atoms), *common[:MAX_WORDS]])]
    backend = Tokenizer(models.Unigram(fallback + pieces, unk_id=2, byte_fallback=True))
    backend.decoder = decoders.Sequence([decoders.ByteFallback(), decoders.Fuse()])
    backend.post_processor = processors.TemplateProcessing(
        single="$A </s>", special_tokens=[("</s>", 1)]
    )
    return PreTrainedTokenizerFast(
        tokenizer_object=backend, pad_token="<pad>", eos_token="</s>", unk_token="<unk>"
    )


def lossless(tokenizer: Any, characters: Iterable[str]) -> Any:
    """The tokenizer, extended until printable ASCII and `characters` survive it. Old ids stay."""
    wanted = [each for each in dict.fromkeys([*_ASCII, *sorted(characters)]) if not each.isspace()]
    missing = _lost(tokenizer, wanted)
    layout = json.loads(tokenizer.backend_tokenizer.to_str())
    if not missing or layout["model"]["type"] != "Unigram":
        return tokenizer
    # As pieces of the model itself: `add_tokens` would put a space after each when decoding.
    vocabulary = layout["model"]["vocab"]
    rarest = min(score for _, score in vocabulary)
    vocabulary += [
        [tokenizer.convert_ids_to_tokens(i), rarest] for i in range(len(vocabulary), len(tokenizer))
    ]
    known = {piece for piece, _ in vocabulary}
    vocabulary += [[character, rarest] for character in missing if character not in known]
    extended = _rebuilt(tokenizer, layout)
    # T5's normalizer turns, say, a superscript two into a plain one.
    return (
        _rebuilt(tokenizer, layout | {"normalizer": None}) if _lost(extended, missing) else extended
    )


def survives(text: str, decoded: str) -> bool:
    """Whether a round trip kept the text. T5 reads any run of white space as one space."""
    return decoded == text or decoded.split() == text.split()


def _lost(tokenizer: Any, characters: list[str]) -> list[str]:
    texts = [f"C{character}C" for character in characters]
    ids = tokenizer(texts, add_special_tokens=False)["input_ids"]
    decoded = tokenizer.backend_tokenizer.decode_batch(ids)
    return [text[1] for text, back in zip(texts, decoded, strict=True) if not survives(text, back)]


def _rebuilt(tokenizer: Any, layout: dict[str, Any]) -> Any:
    """As the generic class: T5's own would rebuild its pipeline on loading, without these."""
    specials = {
        name: getattr(tokenizer, name)
        for name in ("pad_token", "eos_token", "unk_token", "bos_token")
    }
    return PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer.from_str(json.dumps(layout)),
        chat_template=tokenizer.chat_template,
        **{name: token for name, token in specials.items() if token},
    )
