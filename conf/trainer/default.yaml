# Any other argument of Lightning's Trainer can be set too.
accelerator: auto
devices: 1
num_nodes: 1
strategy: auto        # ddp on several devices, or fsdp
precision: auto       # bf16-mixed where the GPU has it, else 32-true
max_steps: null       # with max_epochs, replaces the data's own budget
max_epochs: null
accumulate_grad_batches: 1
gradient_clip_val: 1.0
val_check_interval: null       # null: ten times a run, at least 100 steps apart
check_val_every_n_epoch: null
log_every_n_steps: 10
enable_progress_bar: true
enable_model_summary: false
