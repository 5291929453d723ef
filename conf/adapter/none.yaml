# Full fine-tuning.
learning_rate: 3e-4
make: null
