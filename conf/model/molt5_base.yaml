defaults: [molt5]
