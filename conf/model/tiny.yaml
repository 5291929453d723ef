defaults: [seq2seq, _self_]

# A T5 from scratch, with a token for each atom.
dropout: 0.0
scratch:
  d_model: 192
  d_ff: 512
  d_kv: 48
  num_heads: 4
  num_layers: 3
  num_decoder_layers: 2
