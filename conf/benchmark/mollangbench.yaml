defaults:
  - recognition@_parts.recognition
  - editing@_parts.editing
  - generation@_parts.generation
  - _self_

path: null   # a folder in the Hub's layout
split: null  # extended: the larger editing and generation sets
limit: null
image: none
prompts: null
rewrites: []

_parts:
  recognition:
    path: ${...path}
    limit: ${...limit}
    image: ${...image}
    prompts: ${...prompts}
    rewrites: ${...rewrites}
  editing:
    path: ${...path}
    split: ${...split}
    limit: ${...limit}
    image: ${...image}
    prompts: ${...prompts}
    rewrites: ${...rewrites}
  generation:
    path: ${...path}
    split: ${...split}
    limit: ${...limit}
    prompts: ${...prompts}

make:
  - ${benchmark._parts.recognition.make}
  - ${benchmark._parts.editing.make}
  - ${benchmark._parts.generation.make}
