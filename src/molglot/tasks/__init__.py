"""One file a task: its prompt, target, score and summary."""
