defaults: [text_chem_t5, _self_]

name_or_path: GT4SD/multitask-text-and-chemistry-t5-small-standard
