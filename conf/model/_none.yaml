# No preset: with run=DIR, these change the run's own where they are set.
name_or_path: null
max_input_tokens: null
max_target_tokens: null
trust_remote_code: null
