defaults: [causal, _self_]

name_or_path: entropy/gpt2_zinc_87m
max_input_tokens: 256
