# The captioning paper's training set: each molecule, and its three rewrites.
defaults: [chebi20, _self_]

augment: fixed
