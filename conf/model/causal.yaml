defaults: [seq2seq, _self_]

kind: causal
max_input_tokens: 4096
max_target_tokens: 1024
