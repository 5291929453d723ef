_target_: molglot.tracking.Wandb
project: molglot
entity: null
name: null
group: null  # null: a sweep's folder
tags: []
mode: null   # null: online when logged in, else offline
