# The papers' training text, sizes and steps. It needs a GPU.
grid:
  corpora:
    yelp: [ar, nar, nar-kd, nar-cl, nar-id, nar-kd-cl, nar-kd-id, nar-cl-id, nar-kd-cl-id, edit-search, edit]
    amazon: [edit-search, edit]
    gyafc: [ar, nar, nar-kd, nar-cl, nar-id, nar-kd-cl, nar-kd-id, nar-cl-id, nar-kd-cl-id, edit-search, edit]
  seeds: [1]
variants:
  ar: {reconstruction_steps: 0, train: {steps: 100000}, selection: {accuracy: 90}}
nar:
  vocabulary: {size: null, min_count: 1}
  network: {width: 128, hidden: 128, tie_output: false}
  noise: {blank: 0.1, swap: 0.0, shuffle_window: 3}
  decoding: {length_cost: 0.0}
  reconstruction_steps: 0
  train: {steps: 100000, batch_size: 64, learning_rate: 0.001, warmup_steps: 4000, decay: none, beta2: 0.999, evaluate_every: 1000}
  selection: {accuracy: 90, sentences: 4000}
edit:
  lessons: {sentences: 200000}
  network: {embedding_size: 64, width: 128, hidden: 128}
  train: {steps: 40000, evaluate_every: 5000}
guide: &classifier
  embedding_size: 128
  filters: 100
  train: {steps: 20000, evaluate_every: 1000}
selector: *classifier
judges:
  textcnn: *classifier
  fasttext: {buckets: 2000000}
  gru:
    vocabulary: {size: null}
    embedding_size: 512
    hidden: 512
    train: {steps: 50000, learning_rate: 0.001, evaluate_every: 2000}
  vectors: {dimension: 100}
