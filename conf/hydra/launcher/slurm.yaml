# One Slurm job for each job of a sweep. It needs the slurm extra, and trainer.devices as a number.
defaults: [submitit_slurm, _self_]

timeout_min: 1440
nodes: ${oc.select:trainer.num_nodes,1}
gpus_per_node: ${oc.select:trainer.devices,${decoding.devices}}
tasks_per_node: ${oc.select:trainer.devices,1}
cpus_per_task: 8
mem_gb: 64
