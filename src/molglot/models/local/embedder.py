"""A text's embedding: the mean of a layer's hidden states, special tokens in and padding out."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from molglot.errors import MolglotError
from molglot.models.local.batches import default_rows, in_sorted_batches, padded
from molglot.models.local.codec import Codec, Ids
from molglot.models.local.loading import best_device, identity, load
from molglot.models.local.spec import LocalModel
from molglot.models.protocols import Decoding


def mean_states(
    network: Any, sequences: Sequence[Ids], pad: int, decoder: bool = False, last_only: bool = False
) -> dict[str, torch.Tensor]:
    """By layer. `layer_0` is the embedding table. A decoder reads the text as its target."""
    ids, mask = padded(sequences, pad, network.device)
    inputs = {"input_ids": ids, "attention_mask": mask, "output_hidden_states": True}
    if not network.config.is_encoder_decoder:
        stacks = {"layer": network.base_model(**inputs).hidden_states}
    else:
        stacks = {"layer": network.get_encoder()(**inputs).hidden_states}
    if decoder:
        stacks["decoder_layer"] = network.get_decoder()(
            input_ids=network.prepare_decoder_input_ids_from_labels(ids),
            encoder_hidden_states=stacks["layer"][-1],
            encoder_attention_mask=mask,
            output_hidden_states=True,
            use_cache=False,
        ).hidden_states
    weights = (mask / mask.sum(dim=1, keepdim=True))[..., None]
    return {
        f"{name}_{number}": (states.float() * weights).sum(dim=1)
        for name, stack in stacks.items()
        for number, states in list(enumerate(stack))[-1 if last_only else 0 :]
    }


class LocalEmbedder:
    def __init__(self, spec: LocalModel, decoding: Decoding, layers: str) -> None:
        self._spec = spec
        self._layers = layers
        self._with_decoder = spec.pool_decoder or layers == "with_decoder"
        if self._with_decoder and spec.kind != "seq2seq":
            raise MolglotError(
                "Decoder layers are for encoder-decoder models. Use benchmark.layers=all."
            )
        network, tokenizer = load(spec)
        self._network = network.to(best_device())
        self._codec = Codec(spec, tokenizer, network.config)
        self._batch_size = decoding.batch_size or max(1, default_rows(network) // 4)

    def describe(self) -> dict[str, Any]:
        return identity(self._spec) | {
            "pooled": "decoder" if self._spec.pool_decoder else "encoder"
        }

    def embed(self, texts: Sequence[str]) -> dict[str, NDArray[np.float32]]:
        """Texts with the same tokens are embedded once, so that they tie exactly."""
        encoded = [tuple(self._codec.cut(ids, chat=False)) for ids in self._codec.texts(texts)]
        place = {ids: index for index, ids in enumerate(dict.fromkeys(encoded))}
        distinct = [list(ids) for ids in place]
        vectors: dict[str, NDArray[np.float32]] = {}
        for batch, means in in_sorted_batches(
            list(map(len, distinct)),
            self._batch_size,
            lambda batch: self._means([distinct[i] for i in batch]),
        ):
            for layer, mean in means.items():
                if layer not in vectors:
                    vectors[layer] = np.empty((len(distinct), mean.shape[1]), np.float32)
                vectors[layer][batch] = mean.cpu().numpy()
        if not all(np.isfinite(each).all() for each in vectors.values()):
            raise MolglotError(
                "The model's hidden states are not finite, so nothing can be ranked."
            )
        rows = [place[ids] for ids in encoded]
        return {layer: each[rows] for layer, each in vectors.items()}

    def notes(self, texts: Sequence[str]) -> list[str]:
        encoded = self._codec.texts(texts)
        cut = sum(len(ids) > self._codec.input_limit for ids in encoded)
        decoded = self._codec.decode(encoded)
        damaged = sum(
            "".join(back.split()) != text for text, back in zip(texts, decoded, strict=True)
        )
        counts = {
            f"were cut at {self._codec.input_limit:,} tokens": cut,
            "lose characters or their case in the model's tokenizer": damaged,
        }
        return [f"{count:,} inputs {fault}." for fault, count in counts.items() if count]

    def _means(self, sequences: list[Ids]) -> dict[str, torch.Tensor]:
        with torch.no_grad():
            means = mean_states(
                self._network,
                sequences,
                self._codec.pad_id,
                self._with_decoder,
                self._layers == "last",
            )
        headline_stack = "decoder" if self._spec.pool_decoder else "layer"
        names = sorted(means, key=lambda name: name.startswith(headline_stack))
        return {name: means[name] for name in (names[-1:] if self._layers == "last" else names)}
