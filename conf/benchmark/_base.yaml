path: null      # a local file or folder in place of the download
split: null     # null: the test split, or the whole of a file with no fold column
limit: null
columns: {}     # FIELD: HEADER, where a header has an unusual name
rewrites: []    # also score under these: canonical, hydrogen, kekule, cycles, random
