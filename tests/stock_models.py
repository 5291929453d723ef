"""Random models of a few kinds, with real tokenizers, saved as their publishers save them."""

import json
import shutil

import torch
import transformers
from huggingface_hub import hf_hub_download

FLAN = "google/flan-t5-small"


def molt5_like(folder):
    """T5 v1.1 with its own head and 28 spare rows, as `pytorch_model.bin` and `spiece.model`."""
    sizes = {"d_model": 32, "d_ff": 64, "d_kv": 8, "num_heads": 4, "num_layers": 1}
    config = sizes | {
        "model_type": "t5",
        "architectures": ["T5ForConditionalGeneration"],
        "vocab_size": 32128,
        "feed_forward_proj": "gated-gelu",
        "tie_word_embeddings": False,
        "is_encoder_decoder": True,
        "decoder_start_token_id": 0,
        "pad_token_id": 0,
        "eos_token_id": 1,
        "dropout_rate": 0.1,
    }
    (folder / "config.json").write_text(json.dumps(config))
    torch.manual_seed(0)
    network = transformers.T5ForConditionalGeneration(
        transformers.AutoConfig.from_pretrained(folder)
    )
    state = network.state_dict() | {"lm_head.weight": 0.3 * torch.randn(32128, 32)}
    torch.save(state, folder / "pytorch_model.bin")
    shutil.copy(hf_hub_download(FLAN, "spiece.model"), folder)
    tokenizer = {"tokenizer_class": "T5Tokenizer", "extra_ids": 100}
    (folder / "tokenizer_config.json").write_text(json.dumps(tokenizer))


def chat_like(folder):
    sizes = {"hidden_size": 32, "intermediate_size": 64, "head_dim": 8, "num_hidden_layers": 1}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2}
    _shrunk("HuggingFaceTB/SmolLM2-135M-Instruct", "AutoModelForCausalLM", sizes | heads, folder)


def gpt2_like(folder):
    sizes = {"n_embd": 32, "n_layer": 1, "n_head": 4}
    _shrunk("distilbert/distilgpt2", "AutoModelForCausalLM", sizes, folder)


def bert_like(folder):
    sizes = {"dim": 32, "hidden_dim": 64, "n_layers": 2, "n_heads": 4}
    _shrunk("distilbert/distilbert-base-uncased", "AutoModelForMaskedLM", sizes, folder)


def _shrunk(name, kind, sizes, folder):
    torch.manual_seed(0)
    config = transformers.AutoConfig.from_pretrained(name, **sizes)
    getattr(transformers, kind).from_config(config, dtype=torch.float32).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(name).save_pretrained(folder)
