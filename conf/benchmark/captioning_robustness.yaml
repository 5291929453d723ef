defaults: [captioning, _self_]

name: captioning_robustness
rewrites: [canonical, hydrogen, kekule, cycles, random]
