defaults: [_base, _self_]

epochs: null             # each stage has its own steps
downstream: captioning   # captioning, bbbp or bace, whose data is data.path
descriptions: null       # null: MolLangData. Else a local copy, or rule-generated descriptions
difficulty: null
final_pass: true
describe_first: false    # downstream answers follow a rule-generated description
locate: true
subtasks: null           # null: all 18
synthesis_limit: 40000   # molecules to make questions and edits of

stages:
  structure:
    steps: 20000
    weights: {description: 1, generation: 1, recognition: 1, editing: 1}
  # A little structure stays in the mixture, or it would be forgotten.
  downstream:
    steps: 15000
    weights: {downstream: 17, description: 0, generation: 1, recognition: 1, editing: 1}

make:
  _target_: molglot.training.structure_first.StructureFirst
  stages: ${..stages}
  describe_first: ${..describe_first}
  subtasks: ${..subtasks}
  synthesis_limit: ${..synthesis_limit}
  descriptions:
    _target_: molglot.sources.mollangdata.MolLangData
    path: ${data.descriptions}
    difficulty: ${data.difficulty}
    final_pass: ${data.final_pass}
  recognition:
    _target_: molglot.tasks.recognition.Recognition
    _partial_: true
    locate: ${data.locate}
  downstream: ${..downstream}
  downstreams:
    captioning:
      source:
        _target_: molglot.sources.chebi20.Chebi20
        path: ${data.path}
        columns: ${data.columns}
      task:
        _target_: molglot.tasks.captioning.Captioning
        _partial_: true
        vocabulary: ${oc.select:benchmark.vocabulary,null}
        describe_first: ${data.describe_first}
    bbbp:
      source:
        _target_: molglot.sources.moleculenet.Bbbp
        path: ${data.path}
        columns: ${data.columns}
      task:
        _target_: molglot.tasks.properties.Property
        _partial_: true
        name: bbbp
        describe_first: ${data.describe_first}
    bace:
      source:
        _target_: molglot.sources.moleculenet.Bace
        path: ${data.path}
        columns: ${data.columns}
      task:
        _target_: molglot.tasks.properties.Property
        _partial_: true
        name: bace
        describe_first: ${data.describe_first}
