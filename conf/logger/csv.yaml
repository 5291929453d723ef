# Only logs/metrics.csv, which every job writes.
{}
