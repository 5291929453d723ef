defaults: [seq2seq, _self_]

name_or_path: google/flan-t5-small
