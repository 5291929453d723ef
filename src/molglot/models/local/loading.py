"""Loading a preset, a folder or a trained run, with its output head intact."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

from molglot.cache import digest, file_digest
from molglot.errors import MolglotError
from molglot.models.local.scratch import new_t5
from molglot.models.local.spec import LocalModel
from molglot.models.local.vocabulary import atom_level_tokenizer

_CLASSES = {
    "seq2seq": "AutoModelForSeq2SeqLM",
    "causal": "AutoModelForCausalLM",
    "encoder": "AutoModel",
}
_DROPOUTS = (
    *("dropout_rate", "dropout", "attention_dropout", "activation_dropout", "attn_pdrop"),
    *("embd_pdrop", "resid_pdrop", "hidden_dropout_prob", "attention_probs_dropout_prob"),
)

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load(spec: LocalModel) -> tuple[Any, Any]:
    """The network, with any adapter merged in, and its tokenizer."""
    tokenizer = load_tokenizer(spec)
    network = load_network(spec, tokenizer)
    if spec.weights and _is_adapter(spec.weights):
        from peft import PeftModel

        fit_embeddings(network, len(tokenizer))
        with _explained(spec.weights):
            network = PeftModel.from_pretrained(network, spec.weights).merge_and_unload()
    return network.eval(), tokenizer


def load_tokenizer(spec: LocalModel, texts: Iterable[str] = ()) -> Any:
    """A new model's tokenizer is built for `texts`."""
    location = spec.weights or _base(spec)
    if location and not spec.weights and _is_adapter(location):
        raise MolglotError(
            f"{location} is an adapter. Use run=RUN, or merge it with molglot export."
        )
    if location is None:
        return atom_level_tokenizer(texts)
    with _explained(location):
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            location, **_hub_options(spec, location)
        )
    if len(tokenizer) <= len(set(tokenizer.all_special_ids)) + 1:
        raise MolglotError(
            f"{location} has no tokenizer files, such as tokenizer.json or spiece.model."
        )
    if tokenizer.pad_token is None:
        tokenizer.pad_token = (
            spec.pad_token or tokenizer.eos_token or tokenizer.convert_ids_to_tokens(0)
        )
    return tokenizer


def load_network(spec: LocalModel, tokenizer: Any, seed: int = 0) -> Any:
    """The network in float32, without any adapter."""
    location = spec.weights if spec.weights and not _is_adapter(spec.weights) else _base(spec)
    if location is None:
        return new_t5(spec.scratch or {}, len(tokenizer), spec.dropout or 0.0, seed)
    options = _hub_options(spec, location)
    with _explained(location):
        config = transformers.AutoConfig.from_pretrained(location, **options)
        if config.is_encoder_decoder != (spec.kind == "seq2seq"):
            kinds = (
                "model=seq2seq" if config.is_encoder_decoder else "model=causal or model=encoder"
            )
            raise MolglotError(
                f"{location} is a {config.model_type} model, not a {spec.kind}: use {kinds}."
            )
        for name in _DROPOUTS:
            if spec.dropout is not None and hasattr(config, name):
                setattr(config, name, float(spec.dropout))
        network, report = getattr(transformers, _CLASSES[spec.kind]).from_pretrained(
            location, config=config, dtype=torch.float32, output_loading_info=True, **options
        )
    if missing := sorted(name for name in report["missing_keys"] if "pooler" not in name):
        raise MolglotError(
            f"{location} lacks {len(missing)} of a {spec.kind} model's weights, such as "
            f"{missing[0]}. "
            "They would be random. Check model= against the kind of model."
        )
    # transformers marks every T5 as tied. Left so, saving or resizing would overwrite the head.
    if has_own_head(network):
        network.config.tie_word_embeddings = False
    return network


def has_own_head(network: Any) -> bool:
    head = network.get_output_embeddings()
    return head is not None and head.weight is not network.get_input_embeddings().weight


def embedding_matrices(network: Any) -> list[torch.nn.Parameter]:
    """The input embeddings, then the output head if it is another matrix."""
    own_head = [network.get_output_embeddings().weight] if has_own_head(network) else []
    return [network.get_input_embeddings().weight, *own_head]


def fit_embeddings(network: Any, size: int) -> None:
    """Add rows past the spare ones. `resize_token_embeddings` would re-tie a T5's head."""
    extra = size - len(network.get_input_embeddings().weight)
    if extra <= 0:
        return
    matrices = embedding_matrices(network)
    for matrix in matrices:
        matrix.data = torch.cat([matrix.data, matrix.data.mean(dim=0).expand(extra, -1)])
    for module in network.modules():
        if any(getattr(module, "weight", None) is matrix for matrix in matrices):
            setattr(
                module,
                "num_embeddings" if isinstance(module, torch.nn.Embedding) else "out_features",
                size,
            )
    network.config.vocab_size = size


def identity(spec: LocalModel) -> dict[str, Any]:
    """What tells this model from any other: a Hub commit, or a digest of a folder's files."""
    known: dict[str, Any] = {"name": spec.name_or_path or "tiny", "kind": spec.kind}
    if spec.weights:
        known["weights"] = _folder_digest(Path(spec.weights))
        if not _is_adapter(spec.weights):
            return known
    base = _base(spec)
    if base is None:
        return known | {"untrained": dict(spec.scratch or {})}
    if Path(base).is_dir():
        return known | {"revision": _folder_digest(Path(base))}
    with _explained(base):
        config = transformers.utils.cached_file(base, "config.json", revision=spec.revision)
    return known | {"revision": Path(config).parent.name}


def best_device(index: int = 0) -> torch.device:
    return torch.device("cuda", index) if torch.cuda.is_available() else torch.device("cpu")


def _base(spec: LocalModel) -> str | None:
    return None if spec.name_or_path is None else str(Path(str(spec.name_or_path)).expanduser())


def _hub_options(spec: LocalModel, location: str) -> dict[str, Any]:
    revision = None if Path(location).is_dir() else spec.revision
    return {"trust_remote_code": spec.trust_remote_code, "revision": revision}


def _is_adapter(folder: str) -> bool:
    return (Path(folder) / "adapter_config.json").is_file()


def _folder_digest(folder: Path) -> str:
    return digest(file_digest(path) for path in sorted(folder.iterdir()) if path.is_file())[:16]


@contextmanager
def _explained(location: str) -> Iterator[None]:
    try:
        yield
    except MolglotError:
        raise
    except Exception as error:  # transformers raises many kinds for a bad name or a damaged file.
        cause = str(error).strip().split("\n")[0][:300]
        remedy = (
            "It runs code of its own: if you trust it, set model.trust_remote_code=true."
            if "trust_remote_code" in str(error)
            else "Give a Hub id or a local copy with model.name_or_path=."
        )
        raise MolglotError(f"Could not load the model {location}: {cause}\n{remedy}") from error
