_target_: molglot.models.nearest_neighbour.NearestNeighbour
library: null  # null: the benchmark's training split
