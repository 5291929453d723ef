_target_: molglot.models.local.spec.LocalModel
kind: seq2seq
name_or_path: null
revision: null
prompt_style: auto  # brief or full; auto is full for a stock decoder-only model
templates: {}       # by task name, in place of the task's own prompt
max_input_tokens: 512
max_target_tokens: 512
beams: 1
dropout: null       # null: the model's own
trust_remote_code: false
