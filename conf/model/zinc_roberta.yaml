defaults: [encoder, _self_]

name_or_path: entropy/roberta_zinc_480m
max_input_tokens: 128
