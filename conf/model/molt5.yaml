defaults: [seq2seq, _self_]

name_or_path: laituan245/molt5-base
