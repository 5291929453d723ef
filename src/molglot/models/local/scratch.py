"""A new T5, set up to learn within a few thousand steps."""

from collections.abc import Mapping
from typing import Any

import torch
import transformers

#: For each head in turn: the offset that it first attends to, and how fast that falls away.
_ENCODER_HEADS = ((-1, 2.0), (1, 0.7), (0, 0.2), (0, 0.0))
_DECODER_HEADS = ((-1, 2.0), (-2, 0.7), (0, 0.2), (0, 0.0))
_LEAST_BIAS = -10


def new_t5(sizes: Mapping[str, Any], vocabulary: int, dropout: float, seed: int) -> Any:
    torch.manual_seed(seed)
    config = transformers.T5Config(
        vocab_size=vocabulary, decoder_start_token_id=0, dropout_rate=dropout, **sizes
    )
    network = transformers.T5ForConditionalGeneration(config)
    _start_local(network.encoder, _ENCODER_HEADS)
    _start_local(network.decoder, _DECODER_HEADS)
    return network


def _start_local(stack: Any, heads: tuple[tuple[int, float], ...]) -> None:
    """T5 knows order only by these biases. From its own near-zero start, a short run just loops."""
    attention = stack.block[0].layer[0].SelfAttention
    reach = attention.relative_attention_max_distance
    offsets = torch.arange(-reach, 1 if stack.is_decoder else reach + 1)
    buckets = attention._relative_position_bucket(
        offsets, not stack.is_decoder, attention.relative_attention_num_buckets, reach
    )
    table = attention.relative_attention_bias.weight.data
    for bucket, offset in dict(zip(buckets.tolist(), offsets.tolist(), strict=True)).items():
        for head in range(attention.n_heads):
            centre, slope = heads[head % len(heads)]
            table[bucket, head] = max(_LEAST_BIAS, -slope * abs(offset - centre))
