# Counting questions about molecules that ship inside RDKit, or those in data.path.
defaults: [_base, _self_]

subtasks: [benzene, halogen_atoms, amide]
synthesis_limit: 4000
validation_limit: 48
steps: 150

make:
  source:
    _target_: molglot.sources.synthesized.Questions
    subtasks: ${data.subtasks}
    limit: ${data.synthesis_limit}
    molecules:
      _target_: molglot.sources.bundled.BundledMolecules
      path: ${data.path}
      columns: ${data.columns}
  tasks:
    recognition:
      _target_: molglot.tasks.recognition.Recognition
      _partial_: true
      locate: false
