# The key comes from OPENAI_API_KEY, never from here.
_target_: molglot.models.api.ApiModel
name_or_path: null
base_url: null
prompt_style: full
templates: {}
reasoning: null         # whether a reasoning model's rules apply; null goes by its name
reasoning_effort: null
extra_body: {}          # further fields for every request
concurrency: 8
timeout: 600            # seconds
retries: 5
