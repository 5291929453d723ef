defaults: [seq2seq, _self_]

kind: encoder
