"""Figures from the literature. One that its source prints in two ways is left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Published:
    """A table of figures as fractions, with as many digits as the source gives. "-" is a gap."""

    task: str
    data: str
    source: str
    columns: Sequence[str]
    rows: Mapping[str, str]

    def figures(self, metrics: Sequence[str]) -> dict[str, dict[str, str]]:
        """By model, for the models that have any of these metrics."""
        found = {
            model: {
                metric: figure
                for metric, figure in zip(self.columns, row.split(), strict=True)
                if metric in metrics and figure != "-"
            }
            for model, row in self.rows.items()
        }
        return {model: figures for model, figures in found.items() if figures}


def published_on(task: str, data: str | None) -> list[Published]:
    return [each for each in _TABLES if (each.task, each.data) == (task, data)]


_CHEBI20, _MOLLANGBENCH, _MASSSPECGYM = "ChEBI-20 test", "MolLangBench test", "MassSpecGym test"
_REWRITES = ("canonical/", "hydrogen/", "kekule/", "cycles/")
_MOLT5 = "MolT5's released predictions (github.com/blender-nlp/MolT5), scored by its method"
_POSTER = "MolLangBench poster, Table 1, with the benchmark's own prompts"
_SPECTRA = (
    "Wang et al., How well can off-the-shelf LLMs elucidate molecular structures from mass "
    "spectra using chain-of-thought reasoning?"
)

_TABLES = (
    Published(
        "captioning",
        _CHEBI20,
        "Ganeeva et al., Chemical Language Models Have Problems with Chemistry, Table 2",
        [f"{kind}{metric}" for kind in ("", *_REWRITES) for metric in ("rouge2", "meteor")],
        {
            "MolT5-base": "0.481 0.583 0.315 0.450 0.199 0.329 0.333 0.475 0.417 0.540",
            "MolT5-large": "0.510 0.614 0.390 0.532 0.174 0.318 0.405 0.546 - 0.603",
            "Text+Chem T5-base": "0.498 0.604 0.381 0.515 0.187 0.314 0.413 0.574 0.483 0.600",
            "Text+Chem T5-augm": "0.543 0.648 0.377 0.514 0.201 0.336 0.410 0.546 0.4575 0.581",
        },
    ),
    Published(
        "captioning",
        _CHEBI20,
        _MOLT5,
        ("bleu2", "bleu4", "rouge1", "rouge2", "rougeL", "meteor"),
        {"MolT5-base": "0.5508 0.4644 0.6339 0.4847 0.5768 0.5745"},
    ),
    Published(
        "text_to_molecule",
        _CHEBI20,
        _MOLT5,
        ("bleu", "exact_match", "levenshtein", "validity", "maccs", "rdk", "morgan", "fcd"),
        {"MolT5-base": "0.7833 0.0818 24.846 0.7864 0.7881 0.6599 0.6020 8.14"},
    ),
    Published(
        "amore",
        _CHEBI20,
        "Ganeeva et al., Lost in Translation (poster), Table 1",
        [f"{kind}{metric}" for kind in _REWRITES for metric in ("acc1", "acc5")],
        {
            "Text+Chem T5-standard": "0.6303 0.8276 0.0546 0.1085 0.7676 0.9203 0.967 0.9982",
            "Text+Chem T5-augm": "0.6064 0.8279 0.0561 0.1264 0.7709 0.9206 0.9718 0.997",
            "MolT5-large": "0.4694 0.6358 - - 0.597 0.7584 0.9821 1.00",
            "BARTSmiles": "0.2576 0.3809 0.0121 0.0215 0.3903 0.5497 0.6167 0.7124",
            "ZINC-GPT": "0.2385 0.3385 0.0085 0.0164 0.3509 0.4845 0.753 0.8503",
            "SciFive": "0.2973 0.4494 0.0258 0.0464 0.4821 0.6815 0.9848 1.00",
            "PubChemDeBERTa": "0.3279 0.4809 0.0215 0.0433 0.5355 0.7315 0.9639 0.9945",
            "ChemBERT-ChEMBL": "0.2606 0.3779 0.0173 0.033 0.377 0.5491 0.7955 0.8703",
            "ChemBERTa": "0.2661 0.4012 0.0109 0.023 0.4418 0.6542 0.9258 0.9842",
            "ZINC-RoBERTa": "0.2333 0.3361 0.0097 0.0239 0.3309 0.4697 0.9061 0.9748",
        },
    ),
    Published(
        "recognition",
        _MOLLANGBENCH,
        _POSTER,
        ("accuracy", "paper_localization"),
        {
            "GPT-5": "0.923 0.862",
            "o3": "0.877 0.792",
            "o3 (SELFIES)": "0.528 -",
            "Gemini-2.5-Pro": "0.852 0.753",
            "Claude-Opus-4.1": "0.814 0.692",
            "DeepSeek-R1": "0.721 0.566",
            "Qwen3-Max": "0.486 0.186",
            "o4-mini (image)": "0.772 0.700",
        },
    ),
    Published(
        "editing",
        _MOLLANGBENCH,
        _POSTER,
        ("validity", "accuracy"),
        {
            "GPT-5": "0.945 0.855",
            "o3": "0.945 0.785",
            "o3 (SELFIES)": "0.960 0.195",
            "Gemini-2.5-Pro": "0.930 0.745",
            "Claude-Opus-4.1": "0.950 0.705",
            "DeepSeek-R1": "0.720 0.485",
            "Qwen3-Max": "0.690 0.360",
        },
    ),
    Published(
        "generation",
        _MOLLANGBENCH,
        _POSTER,
        ("validity", "accuracy"),
        {
            "GPT-5": "0.690 0.430",
            "o3": "0.670 0.290",
            "o3 (SELFIES)": "0.185 0.000",
            "Gemini-2.5-Pro": "0.865 0.430",
            "Claude-Opus-4.1": "0.920 0.330",
            "DeepSeek-R1": "0.400 0.045",
            "Qwen3-Max": "0.465 0.000",
        },
    ),
    # The table's Tanimoto is left out: 0.09 at 1.44% validity cannot count an invalid answer as 0.
    Published(
        "ms_to_smiles",
        _MASSSPECGYM,
        f"{_SPECTRA}, Table 1",
        ("validity", "formula_match", "top1_exact", "top10_exact"),
        {
            "Claude-3.5-Sonnet": "0.9370 0.0000 0.0000 0.0000",
            "GPT-4o-mini": "0.7541 0.0002 0.0000 0.0000",
            "Llama-3-70B": "0.3812 0.0002 0.0000 0.0000",
            "Llama-3-8B": "0.0144 0.0000 0.0000 0.0000",
        },
    ),
    Published(
        "ms_to_smiles",
        _MASSSPECGYM,
        f"{_SPECTRA}, Table 3, which takes them from Bohde et al.",
        ("top1_accuracy", "top1_tanimoto", "top10_accuracy", "top10_tanimoto"),
        {
            "DiffMS": "0.0230 0.28 0.0425 0.39",
            "MADGEN": "0.0080 - 0.0160 -",
            "MIST + NeuralDecipher": "0.0000 0.14 0.0000 0.16",
            "Spec2Mol": "0.0000 0.12 0.0000 0.16",
            "MIST + MSNovelist": "0.0000 0.06 0.0000 0.15",
            "SELFIES Transformer": "0.0000 0.08 0.0000 0.13",
            "SMILES Transformer": "0.0000 0.03 0.0000 0.10",
            "Random generation": "0.0000 0.08 0.0000 0.11",
        },
    ),
)
