# In training: no closing benchmark.
make: []
