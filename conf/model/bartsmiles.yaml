defaults: [seq2seq, _self_]

name_or_path: gayane/BARTSmiles
max_input_tokens: 128
pad_token: <pad>
pool_decoder: true
