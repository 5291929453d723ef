# LoRA for a pretrained model, and every weight for one from scratch.
defaults: [lora, _self_]

make:
  pretrained_only: true
