defaults: [seq2seq, _self_]

name_or_path: razent/SciFive-base-Pubmed
